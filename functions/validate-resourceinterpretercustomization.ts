import { lambda } from '../shared/lambda/handler.js';
import { validateInterpreterCustomization } from '../shared/rules/karmada/config/validate-customization.js';

export const handler = lambda(validateInterpreterCustomization);
