/**
 * Takes out of a manifest what belongs to the control plane that it was read from. Karmada's controllers do the same,
 * and rewrite a Work whenever their result differs from the stored one: any departure here would loop for ever.
 */
import { isObject } from '../../../kube/json.js';
import type { Draft } from '../../../review/draft.js';

type Manifest = Draft<unknown>;

const SERVER_SET_METADATA = [
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'generation',
  'managedFields',
  'resourceVersion',
  'selfLink',
  'uid',
  'ownerReferences',
  'finalizers',
];
const JOB_UID_LABELS = ['controller-uid', 'batch.kubernetes.io/controller-uid'];
const JOB_NAME_LABELS = ['job-name', 'batch.kubernetes.io/job-name'];

function removeFrom(holder: Draft<unknown>, keys: readonly string[]): void {
  if (!isObject(holder.value)) return;
  for (const key of keys) if (Object.hasOwn(holder.value, key)) holder.at(key).remove();
}

export function prune(manifest: Manifest): void {
  const metadata = manifest.at('metadata');
  const annotations = metadata.at('annotations');
  const spec = manifest.at('spec');
  manifest.at('status').remove();
  removeFrom(metadata, SERVER_SET_METADATA);

  // By kind alone, whatever the API group.
  switch (manifest.at('kind').text) {
    case 'Deployment':
      removeFrom(annotations, ['deployment.kubernetes.io/revision', 'deployment.kubernetes.io/revision-history']);
      break;
    case 'Job':
      spec.at('ttlSecondsAfterFinished').remove();
      if (spec.at('manualSelector').value === true) break;
      removeFrom(spec.at('selector').at('matchLabels'), JOB_UID_LABELS);
      removeFrom(spec.at('template').at('metadata').at('labels'), [...JOB_UID_LABELS, ...JOB_NAME_LABELS]);
      break;
    case 'Service': {
      const address = spec.at('clusterIP').value;
      if (typeof address === 'string' && address !== 'None') removeFrom(spec, ['clusterIP', 'clusterIPs']);
      break;
    }
    case 'Secret':
      if (manifest.at('type').text !== 'kubernetes.io/service-account-token') break;
      removeFrom(annotations, ['kubernetes.io/service-account.uid']);
      manifest.at('data').set(null);
      break;
    case 'ServiceAccount': {
      const tokenPrefix = `${metadata.at('name').text}-token-`;
      manifest.at('secrets').keep((secret) => !secret.at('name').text.startsWith(tokenPrefix));
      break;
    }
    case 'PersistentVolumeClaim': {
      const node = annotations.entry('volume.kubernetes.io/selected-node');
      if (node.text) node.remove();
      break;
    }
  }
}
