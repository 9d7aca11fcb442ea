import { lambda } from '../shared/lambda/handler.js';
import { validateCronFederatedHpa } from '../shared/rules/karmada/autoscaling/validate-cron.js';

export const handler = lambda(validateCronFederatedHpa);
