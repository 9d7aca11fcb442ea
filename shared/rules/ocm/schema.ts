import { flag, int32, list, struct, text, textMap } from '../../review/schema.js';
import { time } from '../../review/schemas/time.js';

export const Taint = struct({ key: text, value: text, effect: text, timeAdded: time });

export const ManagedCluster = struct({
  metadata: struct({ name: text, labels: textMap }),
  spec: struct({
    hubAcceptsClient: flag,
    leaseDurationSeconds: int32,
    managedClusterClientConfigs: list(struct({ url: text })),
    taints: list(Taint),
  }),
});
