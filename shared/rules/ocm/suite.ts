import type { Resource } from '../../kube/resource.js';
import type { Suite } from '../../review/declaration.js';
import { BAD_REQUEST } from '../../review/verdict.js';

export const MUTATOR_NAME = 'managedclustermutators.admission.cluster.open-cluster-management.io';
export const VALIDATOR_NAME = 'managedclustervalidators.admission.cluster.open-cluster-management.io';
export const CLUSTER_SET_LABEL = 'cluster.open-cluster-management.io/clusterset';

/** Stands in for the ManagedCluster webhooks of Open Cluster Management v1.3. */
export const ocm: Suite = {
  name: 'ocm',
  denial: BAD_REQUEST,
  anyVersion: true,
  reviewVersions: ['v1beta1', 'v1'],
  // Not moved: were both mutators called for a moment, the second would refuse the time that the first gave a taint.
  replaces: { mutating: MUTATOR_NAME, validating: VALIDATOR_NAME, takeover: 'entries' },
};

export const managedClusters: Resource = {
  group: 'cluster.open-cluster-management.io',
  versions: ['v1'],
  kind: 'ManagedCluster',
  plural: 'managedclusters',
  scope: 'Cluster',
};
