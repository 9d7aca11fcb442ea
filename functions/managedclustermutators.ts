import { lambda } from '../shared/lambda/handler.js';
import { mutateManagedClusterEarly } from '../shared/rules/ocm/mutate-early.js';

export const handler = lambda(mutateManagedClusterEarly);
