import { lambda } from '../shared/lambda/handler.js';
import { bindingMutator } from '../shared/rules/karmada/work/mutate-binding.js';
import { resourceBindings } from '../shared/rules/karmada/work/resources.js';

export const handler = lambda(bindingMutator(resourceBindings));
