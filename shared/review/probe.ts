import type { Webhook } from './webhook.js';

/** Answers whoever gets through the door, and so shows that a certificate, the gateway and Lambda all work. */
export const readiness: Webhook = { declaration: { type: 'probe', path: '/readyz' }, judge: () => ({}) };
