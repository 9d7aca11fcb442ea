import type { Resource } from '../../../kube/resource.js';
import { mutating } from '../../../review/admission.js';
import {
  all,
  dropEmptyList,
  dropEmptyText,
  eachItem,
  eachValue,
  expressions,
  fill,
  filled,
  fillText,
  fillTexts,
  inside,
  type Repair,
  respellLooseQuantity,
} from '../../../review/repair.js';
import { struct, textMap } from '../../../review/schema.js';
import { ensurePermanentId, permanentIdLabel } from '../permanent-id.js';
import { schedulingRepairs } from '../policy/scheduling-repairs.js';
import { karmadaHook } from '../suite.js';
import { BindingSpec } from './binding-schema.js';
import { V1ALPHA1 } from './resources.js';

/** Go reads `T8:00:00`, and the schema does not. */
const padHour: Repair = (time) => {
  if (time.text) time.set(time.text.replace(/T(?=\d:)/, 'T0'));
};

const replicaRequirements = inside({
  resourceRequest: eachValue(respellLooseQuantity),
  nodeClaim: inside({
    tolerations: eachItem(filled()),
    hardNodeAffinity: inside({
      nodeSelectorTerms: eachItem(filled({ matchExpressions: expressions, matchFields: expressions })),
    }),
  }),
});
const clusters = eachItem(filled({ name: fillText }));
const preservedState = inside({ statePreservation: inside({ rules: eachItem(filled({ aliasLabelName: fillText })) }) });
const workloadGroup = inside({ groupByLabelKey: fillText });

const repairSpec = all(
  filled({
    resource: filled({ apiVersion: fillText, kind: fillText, name: fillText }),
    replicaRequirements,
    clusters,
    components: eachItem(filled({ name: fillText, replicas: fill(0), replicaRequirements })),
    requiredBy: eachItem(filled({ name: fillText, clusters })),
    gracefulEvictionTasks: eachItem(
      inside({
        fromCluster: fillText,
        producer: fillText,
        purgeMode: dropEmptyText,
        clustersBeforeFailover: fillTexts,
        creationTimestamp: padHour,
      }),
    ),
    failover: inside({ application: preservedState, cluster: preservedState }),
    placement: inside({
      // The scheduler would try each of no terms, and place nothing.
      clusterAffinities: dropEmptyList,
      workloadAffinity: inside({ affinity: workloadGroup, antiAffinity: workloadGroup }),
    }),
    rescheduleTriggeredAt: padHour,
  }),
  inside(schedulingRepairs),
);

export const bindingMutator = (resource: Resource) =>
  mutating({
    ...karmadaHook('mutate', resource),
    summary: 'Adds the permanent id',
    operations: ['CREATE'],
    schema: struct({ metadata: struct({ labels: textMap }), spec: BindingSpec }),
    repairs(binding) {
      if (binding.at('apiVersion').text !== V1ALPHA1) repairSpec(binding.at('spec'));
    },
    mutate({ object }) {
      ensurePermanentId(object.at('metadata').at('labels'), permanentIdLabel(resource));
    },
  });
