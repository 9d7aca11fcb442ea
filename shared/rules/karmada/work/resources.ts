import type { Resource } from '../../../kube/resource.js';
import { karmadaResource } from '../suite.js';

export const V1ALPHA1 = 'work.karmada.io/v1alpha1';
export const V1ALPHA2 = 'work.karmada.io/v1alpha2';

export const works = karmadaResource('work', 'Work', 'works', 'Namespaced');

export const resourceBindings: Resource = {
  ...karmadaResource('work', 'ResourceBinding', 'resourcebindings', 'Namespaced'),
  versions: ['v1alpha2', 'v1alpha1'],
};
export const clusterResourceBindings: Resource = {
  ...karmadaResource('work', 'ClusterResourceBinding', 'clusterresourcebindings', 'Cluster'),
  versions: ['v1alpha2', 'v1alpha1'],
};
