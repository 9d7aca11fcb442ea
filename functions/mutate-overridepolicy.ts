import { lambda } from '../shared/lambda/handler.js';
import { mutateOverridePolicy } from '../shared/rules/karmada/policy/mutate-override.js';

export const handler = lambda(mutateOverridePolicy);
