import { lambda } from '../shared/lambda/handler.js';
import { clusterPropagationPolicies } from '../shared/rules/karmada/policy/resources.js';
import { propagationValidator } from '../shared/rules/karmada/policy/validate-propagation.js';

export const handler = lambda(propagationValidator(clusterPropagationPolicies));
