import { lambda } from '../shared/lambda/handler.js';
import { validateInterpreterWebhookConfiguration } from '../shared/rules/karmada/config/validate-webhook-configuration.js';

export const handler = lambda(validateInterpreterWebhookConfiguration);
