import { lambda } from '../shared/lambda/handler.js';
import { convertBindings } from '../shared/rules/karmada/work/convert.js';

export const handler = lambda(convertBindings);
