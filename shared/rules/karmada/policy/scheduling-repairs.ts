/** Repairs of the members that a propagation policy hands down to its bindings. */
import { dropEmptyText, eachItem, filled, fillText, fillTexts, inside } from '../../../review/repair.js';
import { affinityRepairs } from './selector-edits.js';

const affinity = inside(affinityRepairs);
const fillItems = eachItem(filled());

const failover = {
  purgeMode: dropEmptyText,
  statePreservation: inside({ rules: eachItem(inside({ jsonPath: fillText })) }),
};

export const schedulingRepairs = {
  conflictResolution: dropEmptyText,
  suspension: inside({ dispatchingOnClusters: inside({ clusterNames: fillTexts }) }),
  failover: inside({ application: inside({ ...failover, decisionConditions: filled() }), cluster: inside(failover) }),
  placement: inside({
    clusterAffinity: affinity,
    clusterAffinities: eachItem(inside({ ...affinityRepairs, overflowAffinities: eachItem(affinity) })),
    clusterTolerations: fillItems,
    spreadConstraints: eachItem(filled({ spreadByField: dropEmptyText })),
    replicaScheduling: inside({
      replicaSchedulingType: dropEmptyText,
      replicaDivisionPreference: dropEmptyText,
      weightPreference: inside({
        dynamicWeight: dropEmptyText,
        staticWeightList: eachItem(inside({ targetCluster: filled(affinityRepairs) })),
      }),
    }),
  }),
};
