import { lambda } from '../shared/lambda/handler.js';
import { validateClusterTaintPolicy } from '../shared/rules/karmada/policy/validate-taint.js';

export const handler = lambda(validateClusterTaintPolicy);
