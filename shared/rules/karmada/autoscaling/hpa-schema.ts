import { int32, list, struct, text } from '../../../review/schema.js';
import { quantity } from '../../../review/schemas/quantity.js';
import { labelSelector } from '../../../review/schemas/selector.js';
import { Reference } from './reference.js';

export const Target = struct({ type: text, value: quantity, averageValue: quantity, averageUtilization: int32 });

/** The members of all five kinds of source: each kind reads its own. */
export const Source = struct({
  target: Target,
  metric: struct({ name: text, selector: labelSelector }),
  describedObject: Reference,
  name: text,
  container: text,
});

export const Metric = struct({
  type: text,
  object: Source,
  pods: Source,
  resource: Source,
  containerResource: Source,
  external: Source,
});

export const ScalingRules = struct({
  stabilizationWindowSeconds: int32,
  selectPolicy: text,
  policies: list(struct({ type: text, value: int32, periodSeconds: int32 })),
  tolerance: quantity,
});

export const HpaSpec = struct({
  minReplicas: int32,
  maxReplicas: int32,
  scaleTargetRef: Reference,
  metrics: list(Metric),
  behavior: struct({ scaleUp: ScalingRules, scaleDown: ScalingRules }),
});
