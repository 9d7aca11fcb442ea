import { lambda } from '../shared/lambda/handler.js';
import { validateMultiClusterIngress } from '../shared/rules/karmada/networking/validate-ingress.js';

export const handler = lambda(validateMultiClusterIngress);
