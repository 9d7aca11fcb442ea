import { karmadaResource } from '../suite.js';

export const multiClusterIngresses = karmadaResource(
  'networking',
  'MultiClusterIngress',
  'multiclusteringresses',
  'Namespaced',
);
export const multiClusterServices = karmadaResource(
  'networking',
  'MultiClusterService',
  'multiclusterservices',
  'Namespaced',
);
