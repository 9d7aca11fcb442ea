import { lambda } from '../shared/lambda/handler.js';
import { readiness } from '../shared/review/probe.js';

export const handler = lambda(readiness);
