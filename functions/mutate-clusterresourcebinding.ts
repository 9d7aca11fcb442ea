import { lambda } from '../shared/lambda/handler.js';
import { bindingMutator } from '../shared/rules/karmada/work/mutate-binding.js';
import { clusterResourceBindings } from '../shared/rules/karmada/work/resources.js';

export const handler = lambda(bindingMutator(clusterResourceBindings));
