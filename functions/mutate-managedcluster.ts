import { lambda } from '../shared/lambda/handler.js';
import { mutateManagedCluster } from '../shared/rules/ocm/mutate-cluster.js';

export const handler = lambda(mutateManagedCluster);
