import { mutating } from '../../../review/admission.js';
import { eachItem, filled, fillText, inside, respellLooseQuantity, selector } from '../../../review/repair.js';
import { struct } from '../../../review/schema.js';
import { karmadaHook } from '../suite.js';
import { HpaSpec } from './hpa-schema.js';
import { federatedHpas } from './resources.js';

const CPU_AT_80_PERCENT = {
  type: 'Resource',
  resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } },
};
const FOUR_PODS = { type: 'Pods', value: 4, periodSeconds: 15 };
const ALL_PODS = { type: 'Percent', value: 100, periodSeconds: 15 };

const amounts = { value: respellLooseQuantity, averageValue: respellLooseQuantity };
const resourceSource = inside({ target: inside(amounts) });
const metricSource = inside({ target: inside(amounts), metric: inside({ selector }) });
const scalingRules = inside({ tolerance: respellLooseQuantity });

export const mutateFederatedHpa = mutating({
  ...karmadaHook('mutate', federatedHpas),
  name: 'autoscaling.karmada.io',
  summary: 'Defaults minReplicas, the metrics and the scaling behavior',
  schema: struct({ spec: HpaSpec }),
  repairs: inside({
    spec: inside({
      metrics: eachItem(
        inside({
          object: metricSource,
          pods: metricSource,
          resource: resourceSource,
          containerResource: resourceSource,
          external: inside({
            metric: filled({ name: fillText, selector }),
            target: filled({ type: fillText, ...amounts }),
          }),
        }),
      ),
      behavior: inside({ scaleUp: scalingRules, scaleDown: scalingRules }),
    }),
  }),
  mutate({ object }) {
    const spec = object.at('spec');
    spec.at('minReplicas').default(1);
    if (!spec.at('metrics').hasItems) spec.at('metrics').set([CPU_AT_80_PERCENT]);
    if (!spec.at('behavior').present) return;

    const up = spec.at('behavior').at('scaleUp');
    up.at('stabilizationWindowSeconds').default(0);
    up.at('selectPolicy').default('Max');
    up.at('policies').default([FOUR_PODS, ALL_PODS]);
    const down = spec.at('behavior').at('scaleDown');
    down.at('selectPolicy').default('Max');
    down.at('policies').default([ALL_PODS]);
  },
});
