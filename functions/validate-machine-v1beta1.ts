import { lambda } from '../shared/lambda/handler.js';
import { machineValidator } from '../shared/rules/cluster-api/validate-machine.js';

export const handler = lambda(machineValidator('v1beta1'));
