import { lambda } from '../shared/lambda/handler.js';
import { mutateMultiClusterService } from '../shared/rules/karmada/networking/mutate-service.js';

export const handler = lambda(mutateMultiClusterService);
