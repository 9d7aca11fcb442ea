import type { Field } from '../../kube/field.js';
import { type Grammar, labelKey } from '../../kube/names.js';
import { quote } from '../../kube/text.js';
import { validating } from '../../review/admission.js';
import { type Machine, type MachineVersion, machineHook } from './machine.js';

const POOL_LABEL = 'cluster.x-k8s.io/pool-name';
const CONTROL_PLANE_LABEL = 'cluster.x-k8s.io/control-plane';

/** Wider than SemVer: after the first digit of the patch number comes any tail. */
const kubernetesVersion: Grammar = {
  test: (text) => /^v(?:0|[1-9]\d*)\.(?:0|[1-9]\d*)\.\d[\w.+-]*$/.test(text),
  expected: 'a version such as v1.34.3',
};

const hasLabel = (machine: Field<Machine>, label: string) => machine.at('metadata').at('labels').has(label);

export function machineValidator(apiVersion: MachineVersion) {
  const hook = machineHook('validate', apiVersion);
  return validating({
    ...hook,
    summary: 'Checks the bootstrap source, references, version and taints; keeps clusterName fixed',
    oldSchema: hook.schema,
    reads: [
      ['spec'],
      ['metadata', 'ownerReferences'],
      ['metadata', 'labels', POOL_LABEL],
      ['metadata', 'labels', CONTROL_PLANE_LABEL],
    ],
    validate({ object, oldObject, settings }) {
      const spec = object.at('spec');
      const bootstrap = spec.at('bootstrap');
      const inPool =
        object.value?.metadata?.ownerReferences?.some((owner) => owner?.kind === 'MachinePool') ||
        (apiVersion === 'v1beta2' && hasLabel(object, POOL_LABEL));
      if (!bootstrap.at('configRef').present && !bootstrap.at('dataSecretName').present && !inPool) {
        bootstrap.required('needs a configRef or a dataSecretName');
      }

      const formerCluster = oldObject?.at('spec').at('clusterName').text;
      if (formerCluster !== undefined && spec.at('clusterName').text !== formerCluster) {
        spec.at('clusterName').forbidden(`cannot be changed from ${quote(formerCluster)}`);
      }

      const version = spec.at('version');
      if (apiVersion === 'v1beta1' ? version.present : version.text) version.matches(kubernetesVersion);

      if (apiVersion === 'v1beta1') checkReferences(object);
      else checkTaints(object, settings.featureGates.MachineTaintPropagation ?? false);
    },
  });
}

function checkReferences(machine: Field<Machine>): void {
  const own = machine.at('metadata').at('namespace').text;
  const configRef = machine.at('spec').at('bootstrap').at('configRef');
  const infrastructure = machine.at('spec').at('infrastructureRef');
  for (const reference of configRef.present ? [configRef, infrastructure] : [infrastructure]) {
    const namespace = reference.at('namespace');
    if (namespace.text !== own) namespace.invalid(`must be the Machine's own namespace, ${quote(own)}`, namespace.text);
  }
  if (!infrastructure.at('name').text || !infrastructure.at('kind').text) {
    infrastructure.warn('lacks a name or a kind, so the Machine can never be provisioned');
  }
}

function checkTaints(machine: Field<Machine>, propagated: boolean): void {
  const taints = machine.at('spec').at('taints');
  if (taints.hasItems && !propagated) taints.forbidden('needs the feature gate MachineTaintPropagation');
  for (const key of taints.items().map((taint) => taint.at('key'))) {
    key.matches(labelKey);
    if (isReserved(key.text)) key.invalid('is reserved for Kubernetes or Cluster API');
    if (propagated && key.text === 'node-role.kubernetes.io/control-plane' && !hasLabel(machine, CONTROL_PLANE_LABEL)) {
      key.invalid(`is reserved for Machines with the label ${CONTROL_PLANE_LABEL}`);
    }
  }
}

const isReserved = (key: string) =>
  key === 'node.cluster.x-k8s.io/uninitialized' ||
  key === 'node.cluster.x-k8s.io/outdated-revision' ||
  key === 'node-role.kubernetes.io/master' ||
  key.startsWith('node.cloudprovider.kubernetes.io/') ||
  (key.startsWith('node.kubernetes.io/') && key !== 'node.kubernetes.io/out-of-service');
