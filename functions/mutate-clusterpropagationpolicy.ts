import { lambda } from '../shared/lambda/handler.js';
import { propagationMutator } from '../shared/rules/karmada/policy/mutate-propagation.js';
import { clusterPropagationPolicies } from '../shared/rules/karmada/policy/resources.js';

export const handler = lambda(propagationMutator(clusterPropagationPolicies));
