import { lambda } from '../shared/lambda/handler.js';
import { validateDeletionProtection } from '../shared/rules/karmada/work/deletion-protection.js';

export const handler = lambda(validateDeletionProtection);
