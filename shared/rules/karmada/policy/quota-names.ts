/** The resource names that a quota may hold, as in Kubernetes' ResourceQuota. */
import { type Grammar, isComputeResource, isExtendedResource, labelKey } from '../../../kube/names.js';

const OBJECT_COUNTS = [
  'pods',
  'services',
  'services.nodeports',
  'services.loadbalancers',
  'secrets',
  'configmaps',
  'persistentvolumeclaims',
  'replicationcontrollers',
  'resourcequotas',
];

const isDivisible = (name: string) =>
  isComputeResource(name.replace(/^(?:requests|limits)\./, '')) ||
  name === 'requests.storage' ||
  /^(?:requests\.)?hugepages-/.test(name);

export const quotaResourceName: Grammar = {
  test: (name) => labelKey.test(name) && (name.includes('/') || isDivisible(name) || OBJECT_COUNTS.includes(name)),
  expected: 'a standard quota name such as cpu, memory or pods, or a prefixed one such as example.com/gpu',
};

export const comesInWholeUnits = (name: string): boolean => OBJECT_COUNTS.includes(name) || isExtendedResource(name);

/** Karmada compares `spec.overall` literally with what bindings request, and none requests these. */
export const isNeverRequested = (name: string): boolean =>
  /^(?:requests\.|limits\.|count\/)/.test(name) || (OBJECT_COUNTS.includes(name) && name !== 'pods');
