import { parseDuration } from '../../kube/duration.js';
import { scalar } from '../schema.js';

export const duration = scalar<string>(
  (value) => typeof value === 'string' && parseDuration(value) !== undefined,
  'a duration of less than 292 years, such as 90s or 1h30m',
);
