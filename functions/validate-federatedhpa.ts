import { lambda } from '../shared/lambda/handler.js';
import { validateFederatedHpa } from '../shared/rules/karmada/autoscaling/validate-hpa.js';

export const handler = lambda(validateFederatedHpa);
