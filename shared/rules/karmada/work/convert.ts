import { converting } from '../../../review/conversion.js';
import { karmada } from '../suite.js';
import { toV1alpha1, toV1alpha2 } from './binding-versions.js';
import { clusterResourceBindings, resourceBindings, V1ALPHA1 } from './resources.js';

export const convertBindings = converting({
  suite: karmada,
  path: '/convert',
  summary: 'Converts bindings between v1alpha1 and v1alpha2, and loses nothing',
  resources: [resourceBindings, clusterResourceBindings],
  convert: (binding, desired) => (desired === V1ALPHA1 ? toV1alpha1(binding) : toV1alpha2(binding)),
});
