import { lambda } from '../shared/lambda/handler.js';
import { validateResourceBinding } from '../shared/rules/karmada/work/validate-binding.js';

export const handler = lambda(validateResourceBinding);
