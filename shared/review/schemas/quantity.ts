import { parseQuantity } from '../../kube/quantity.js';
import { scalar } from '../schema.js';

export type QuantityValue = string | number | bigint;

export const quantity = scalar<QuantityValue>(
  (value) => parseQuantity(value) !== undefined,
  'a quantity such as 500m, 1.5Gi or 1e3',
);
