import { lambda } from '../shared/lambda/handler.js';
import { validateClusterDefinition } from '../shared/rules/kubeblocks/validate-definition.js';

export const handler = lambda(validateClusterDefinition);
