import { parseTime } from '../../kube/time.js';
import { scalar } from '../schema.js';

export const time = scalar<string>(
  (value) => typeof value === 'string' && parseTime(value) !== undefined,
  'a time such as 2030-01-31T08:00:00Z',
);
