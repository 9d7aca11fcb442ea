import { lambda } from '../shared/lambda/handler.js';
import { validateFederatedResourceQuota } from '../shared/rules/karmada/policy/validate-quota.js';

export const handler = lambda(validateFederatedResourceQuota);
