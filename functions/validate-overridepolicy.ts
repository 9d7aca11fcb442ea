import { lambda } from '../shared/lambda/handler.js';
import { overridePolicies } from '../shared/rules/karmada/policy/resources.js';
import { overrideValidator } from '../shared/rules/karmada/policy/validate-override.js';

export const handler = lambda(overrideValidator(overridePolicies));
