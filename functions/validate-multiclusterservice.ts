import { lambda } from '../shared/lambda/handler.js';
import { validateMultiClusterService } from '../shared/rules/karmada/networking/validate-service.js';

export const handler = lambda(validateMultiClusterService);
