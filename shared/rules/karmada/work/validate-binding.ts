import type { Field } from '../../../kube/field.js';
import { quantityOf } from '../../../kube/quantity.js';
import { validating } from '../../../review/admission.js';
import { struct, text, textMap } from '../../../review/schema.js';
import type { DenialStyle } from '../../../review/verdict.js';
import { federatedResourceQuotas } from '../policy/resources.js';
import { karmadaHook } from '../suite.js';
import { BindingSpec } from './binding-schema.js';
import { toV1alpha2 } from './binding-versions.js';
import { dependenciesProblem } from './dependencies.js';
import { Ledger } from './ledger.js';
import { resourceBindings, V1ALPHA1 } from './resources.js';
import { inTurn } from './turns.js';
import { changeInUsage } from './usage.js';

const DEPENDENCIES = 'resourcebinding.karmada.io/dependencies';
const QUOTA_GATE = 'FederatedQuotaEnforcement';

/** karmada-scheduler looks for exactly this code and reason. */
const QUOTA_EXCEEDED: DenialStyle = { code: 403, reason: 'QuotaExceeded' };

const Binding = struct({ metadata: struct({ namespace: text, annotations: textMap }), spec: BindingSpec });
const { group, plural } = federatedResourceQuotas;

export const validateResourceBinding = validating({
  ...karmadaHook('validate', resourceBindings),
  summary: 'Checks the dependencies annotation and component names; enforces and books federated quotas',
  schema: Binding,
  oldSchema: Binding,
  upgrade: (binding) => (binding.apiVersion === V1ALPHA1 ? toV1alpha2(binding) : binding),
  reads: [['spec'], ['metadata', 'annotations', DEPENDENCIES]],
  cluster: {
    gate: QUOTA_GATE,
    rules: [
      { apiGroups: [group], resources: [plural], verbs: ['list'] },
      { apiGroups: [group], resources: [`${plural}/status`], verbs: ['update'] },
    ],
  },
  validate({ object, oldObject, request, settings, cluster, deadline }) {
    const annotations = object.at('metadata').at('annotations');
    const dependencies = annotations.entry(DEPENDENCIES);
    const problem = annotations.has(DEPENDENCIES) && dependenciesProblem(dependencies.text);
    if (problem) return dependencies.invalid(problem, null);

    const spec = object.at('spec');
    warnOfNegatives(spec);
    if (settings.featureGates.MultiplePodTemplatesScheduling) checkComponentNames(spec);
    const change = settings.featureGates[QUOTA_GATE] && changeInUsage(spec, oldObject?.at('spec'));
    if (!change || change.size === 0) return;

    const namespace = object.at('metadata').at('namespace').text || request.namespace;
    // Without a namespace the ledger would list, and charge, the quotas of all of them.
    if (!namespace) return object.at('metadata').at('namespace').required('quotas are found by it');
    const ledger = new Ledger(cluster, namespace, change, deadline);
    // A quota's refusal outranks a bad component name, but a binding that is refused for one is never charged.
    const judged = request.dryRun || object.refused ? ledger.judge() : inTurn(settings, namespace, () => ledger.book());
    return judged.then((excess) => {
      if (ledger.unbooked) spec.warn(`the quota may read too high until Karmada recounts it: ${ledger.unbooked}`);
      if (!excess) return;
      spec.forbidden(excess);
      return QUOTA_EXCEEDED;
    });
  },
});

function checkComponentNames(spec: Field<BindingSpec>): void {
  const names = new Set<string>();
  for (const component of spec.at('components').items()) {
    if (component.at('name').notEmpty()) component.at('name').uniqueIn(names);
  }
}

function warnOfNegatives(spec: Field<BindingSpec>): void {
  const warning = 'is negative, which lowers the usage that quotas record';
  const checkReplicas = (replicas: Field<number>) => (replicas.value ?? 0) < 0 && replicas.warn(warning);
  const checkRequests = (requests: Field<Record<string, unknown>>) => {
    for (const [, request] of requests.entries()) if (quantityOf(request.value).coefficient < 0n) request.warn(warning);
  };
  for (const cluster of spec.at('clusters').items()) checkReplicas(cluster.at('replicas'));
  checkRequests(spec.at('replicaRequirements').at('resourceRequest'));
  for (const component of spec.at('components').items()) {
    checkReplicas(component.at('replicas'));
    checkRequests(component.at('replicaRequirements').at('resourceRequest'));
  }
}
