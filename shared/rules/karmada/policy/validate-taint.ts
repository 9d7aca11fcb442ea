import { labelKey, labelValue } from '../../../kube/names.js';
import { validating } from '../../../review/admission.js';
import { list, struct, text } from '../../../review/schema.js';
import { karmadaHook } from '../suite.js';
import { clusterTaintPolicies } from './resources.js';
import { ClusterAffinity, checkClusterAffinity } from './selectors.js';
import { TAINT_EFFECTS } from './taint-effects.js';

const conditions = list(struct({ operator: text }));

export const validateClusterTaintPolicy = validating({
  ...karmadaHook('validate', clusterTaintPolicies),
  summary: 'Refuses repeated taints, and NoExecute unless it is allowed',
  schema: struct({
    spec: struct({
      taints: list(struct({ key: text, value: text, effect: text })),
      addOnConditions: conditions,
      removeOnConditions: conditions,
      targetClusters: ClusterAffinity,
    }),
  }),
  reads: [['spec']],
  validate({ object, settings }) {
    const spec = object.at('spec');
    const taints = spec.at('taints').items();
    const identities = taints.map((taint) => JSON.stringify([taint.at('key').text, taint.at('effect').text]));
    const lastWith = new Map(identities.map((identity, index) => [identity, index]));

    for (const [index, taint] of taints.entries()) {
      const effect = taint.at('effect');
      if (effect.text === 'NoExecute' && !settings.allowNoExecuteTaintPolicy) {
        effect.forbidden('NoExecute evicts workloads, so it needs the setting allowNoExecuteTaintPolicy');
      }
      const last = lastWith.get(identities[index] ?? '');
      if (last !== index) taint.invalid(`has the same key and effect as the taint at index ${last}`);
      taint.at('key').advisory.matches(labelKey);
      taint.at('value').advisory.matches(labelValue);
      effect.advisory.oneOf(TAINT_EFFECTS);
    }
    for (const condition of [...spec.at('addOnConditions').items(), ...spec.at('removeOnConditions').items()]) {
      condition.at('operator').advisory.oneOf(['In', 'NotIn']);
    }
    checkClusterAffinity(spec.at('targetClusters').advisory);
  },
});
