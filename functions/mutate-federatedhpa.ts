import { lambda } from '../shared/lambda/handler.js';
import { mutateFederatedHpa } from '../shared/rules/karmada/autoscaling/mutate-hpa.js';

export const handler = lambda(mutateFederatedHpa);
