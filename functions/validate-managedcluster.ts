import { lambda } from '../shared/lambda/handler.js';
import { validateManagedCluster } from '../shared/rules/ocm/validate-cluster.js';

export const handler = lambda(validateManagedCluster);
