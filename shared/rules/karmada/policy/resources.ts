import { karmadaResource } from '../suite.js';

const defaults = {
  'spec.failover.application.decisionConditions.tolerationSeconds': 300,
  'spec.failover.application.purgeMode': 'Gracefully',
  'spec.placement.replicaScheduling.replicaSchedulingType': 'Divided',
  'spec.schedulerName': 'default-scheduler',
};

export const propagationPolicies = {
  ...karmadaResource('policy', 'PropagationPolicy', 'propagationpolicies', 'Namespaced'),
  defaults,
};
export const clusterPropagationPolicies = {
  ...karmadaResource('policy', 'ClusterPropagationPolicy', 'clusterpropagationpolicies', 'Cluster'),
  defaults,
};
export const overridePolicies = karmadaResource('policy', 'OverridePolicy', 'overridepolicies', 'Namespaced');
export const clusterOverridePolicies = karmadaResource(
  'policy',
  'ClusterOverridePolicy',
  'clusteroverridepolicies',
  'Cluster',
);
export const clusterTaintPolicies = karmadaResource('policy', 'ClusterTaintPolicy', 'clustertaintpolicies', 'Cluster');
export const federatedResourceQuotas = karmadaResource(
  'policy',
  'FederatedResourceQuota',
  'federatedresourcequotas',
  'Namespaced',
);
