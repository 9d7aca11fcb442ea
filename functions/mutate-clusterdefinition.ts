import { lambda } from '../shared/lambda/handler.js';
import { mutateClusterDefinition } from '../shared/rules/kubeblocks/mutate-definition.js';

export const handler = lambda(mutateClusterDefinition);
