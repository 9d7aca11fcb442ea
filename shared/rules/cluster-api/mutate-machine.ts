import { mutating } from '../../review/admission.js';
import { type MachineVersion, machineHook } from './machine.js';

export const machineMutator = (apiVersion: MachineVersion) =>
  mutating({
    ...machineHook('mutate', apiVersion),
    summary: 'Sets the cluster-name label; defaults the version prefix and the deletion timeout',
    mutate({ object }) {
      const metadata = object.at('metadata');
      const spec = object.at('spec');
      metadata.at('labels').entry('cluster.x-k8s.io/cluster-name').set(spec.at('clusterName').text);

      const version = spec.at('version');
      const hasVersion = apiVersion === 'v1beta1' ? version.present : version.text !== '';
      if (hasVersion && !version.text.startsWith('v')) version.set(`v${version.text}`);

      if (apiVersion === 'v1beta2') {
        spec.at('deletion').at('nodeDeletionTimeoutSeconds').default(10);
        return;
      }
      spec.at('nodeDeletionTimeout').default('10s');
      // The CRD requires the member, and a pool's Machines may come without it.
      spec.at('bootstrap').default({});
      const configRef = spec.at('bootstrap').at('configRef');
      for (const reference of [spec.at('infrastructureRef'), ...(configRef.present ? [configRef] : [])]) {
        if (!reference.at('namespace').text) reference.at('namespace').set(metadata.at('namespace').text);
      }
    },
  });
