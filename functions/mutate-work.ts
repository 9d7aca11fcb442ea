import { lambda } from '../shared/lambda/handler.js';
import { mutateWork } from '../shared/rules/karmada/work/mutate-work.js';

export const handler = lambda(mutateWork);
