import { lambda } from '../shared/lambda/handler.js';
import { machineMutator } from '../shared/rules/cluster-api/mutate-machine.js';

export const handler = lambda(machineMutator('v1beta1'));
