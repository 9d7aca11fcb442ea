import { isObject, member } from '../../../kube/json.js';
import { byCodePoint, quote } from '../../../kube/text.js';
import { mutating } from '../../../review/admission.js';
import type { Draft } from '../../../review/draft.js';
import { filled, inside } from '../../../review/repair.js';
import { anything, list, struct, textMap } from '../../../review/schema.js';
import { ensurePermanentId, permanentIdLabel } from '../permanent-id.js';
import { karmadaHook } from '../suite.js';
import { prune } from './prune.js';
import { works } from './resources.js';

const ID_LABEL = permanentIdLabel(works);

/** By these lists the controller tells a key that Karmada has dropped from one that was added in the member cluster. */
const MANAGED_LABELS = 'resourcetemplate.karmada.io/managed-labels';
const MANAGED_ANNOTATIONS = 'resourcetemplate.karmada.io/managed-annotations';

/** A manifest may be a Secret, so no message here shows a value from one. */
export const mutateWork = mutating({
  ...karmadaHook('mutate', works),
  summary: 'Adds the permanent id; prunes each manifest and records the labels and annotations that Karmada manages',
  schema: struct({
    metadata: struct({ labels: textMap }),
    spec: struct({ workload: struct({ manifests: list(anything) }) }),
  }),
  repairs: inside({ spec: filled() }),
  mutate({ object }) {
    const manifests = object.at('spec').at('workload').at('manifests').items();
    manifests.forEach(checkManifest);
    if (object.refused) return;

    const id = ensurePermanentId(object.at('metadata').at('labels'), ID_LABEL);
    for (const manifest of manifests) {
      prune(manifest);
      stamp(manifest, id);
    }
  },
});

function checkManifest(manifest: Draft<unknown>): void {
  if (!isObject(manifest.value)) {
    manifest.invalid('must be a Kubernetes object', null);
    return;
  }
  if (!manifest.at('kind').text) manifest.at('kind').required('must be a string that names the kind');
  const apiVersion = manifest.at('apiVersion');
  if (apiVersion.text.split('/', 3).length > 2) apiVersion.invalid('must be "version" or "group/version"', null);
}

function stamp(manifest: Draft<unknown>, id: string): void {
  const metadata = manifest.at('metadata');
  if (member(manifest.value, 'metadata') !== undefined && !isObject(metadata.value)) {
    metadata.warn("is not an object, so the manifest does not get the Work's id");
    return;
  }
  const labels = metadata.at('labels');
  const labelKeys = prepareMap(labels, [ID_LABEL]);
  labels.entry(ID_LABEL).set(id);

  const annotations = metadata.at('annotations');
  const annotationKeys = prepareMap(annotations, [MANAGED_LABELS, MANAGED_ANNOTATIONS]);
  annotations.entry(MANAGED_LABELS).set(labelKeys);
  annotations.entry(MANAGED_ANNOTATIONS).set(annotationKeys);
}

/** Makes it a map, and returns the list of its keys once `added` are in it. */
function prepareMap(map: Draft<unknown>, added: readonly string[]): string {
  if (!isObject(map.value)) {
    if (map.present) map.warn('was not a map, and has been emptied');
    map.set({});
  }
  const keys = new Set(added);
  for (const [key, value] of map.entries()) {
    keys.add(key);
    if (!value.present) value.set('');
    else if (typeof value.value !== 'string')
      map.warn(`the value of ${quote(key)} is not a string, so a member cluster will refuse it`);
  }
  return [...keys].sort(byCodePoint).join();
}
