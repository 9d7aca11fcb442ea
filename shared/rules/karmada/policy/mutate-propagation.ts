import type { Resource } from '../../../kube/resource.js';
import { mutating } from '../../../review/admission.js';
import type { Draft } from '../../../review/draft.js';
import { dropEmptyText, fillText, fillTexts, inside } from '../../../review/repair.js';
import { flag, type Infer, int32, int64, list, struct, text, textMap, texts } from '../../../review/schema.js';
import type { RuleSettings } from '../../../review/webhook.js';
import { permanentIdLabel } from '../permanent-id.js';
import { karmadaHook } from '../suite.js';
import { applicationFailoverMembers, isGraceful } from './failover.js';
import { schedulingRepairs } from './scheduling-repairs.js';
import { confineToNamespace, resourceSelectorRepairs } from './selector-edits.js';

const Placement = struct({
  spreadConstraints: list(struct({ spreadByField: text, spreadByLabel: text, minGroups: int64 })),
  replicaScheduling: struct({ replicaSchedulingType: text, replicaDivisionPreference: text }),
  clusterTolerations: list(struct({ key: text, operator: text, effect: text, value: text, tolerationSeconds: int64 })),
});

const Policy = struct({
  metadata: struct({ labels: textMap, finalizers: texts }),
  spec: struct({
    resourceSelectors: list(struct({ apiVersion: text, kind: text, namespace: text })),
    propagateDeps: flag,
    priority: int32,
    placement: Placement,
    failover: struct({ application: struct(applicationFailoverMembers) }),
  }),
});

const repairs = inside({
  spec: inside({
    resourceSelectors: resourceSelectorRepairs,
    schedulePriority: inside({ priorityClassName: fillText }),
    dependentOverrides: fillTexts,
    activationPreference: dropEmptyText,
    preemption: dropEmptyText,
    schedulerName: dropEmptyText,
    ...schedulingRepairs,
  }),
});

export function propagationMutator(resource: Resource) {
  const namespaced = resource.scope === 'Namespaced';
  const finalizer = `karmada.io/${namespaced ? '' : 'cluster-'}propagation-policy-controller`;
  return mutating({
    ...karmadaHook('mutate', resource),
    summary: 'Adds the permanent id and the finalizer; defaults selectors, placement and failover',
    schema: Policy,
    repairs,
    mutate({ object, operation, request, settings }) {
      const spec = object.at('spec');
      if (namespaced) confineToNamespace(spec.at('resourceSelectors'), request.namespace);
      // A ServiceImport is of no use without the Service and EndpointSlices that Karmada derives from it.
      const importsService = spec.value?.resourceSelectors?.some(
        (selector) => selector?.kind === 'ServiceImport' && selector.apiVersion === 'multicluster.x-k8s.io/v1alpha1',
      );
      if (importsService) spec.at('propagateDeps').set(true);

      const failover = spec.at('failover').at('application');
      if (isGraceful(failover.at('purgeMode').text)) failover.at('gracePeriodSeconds').default(600);
      defaultPlacement(spec.at('placement'));
      addDefaultTolerations(spec.at('placement'), settings);

      if (operation !== 'CREATE') return;
      // Always a fresh id: a manifest copied from a live policy must not claim that policy's resources.
      object.at('metadata').at('labels').entry(permanentIdLabel(resource)).set(crypto.randomUUID());
      const finalizers = object.at('metadata').at('finalizers');
      if (!finalizers.value?.includes(finalizer)) finalizers.append(finalizer);
    },
  });
}

function defaultPlacement(placement: Draft<Infer<typeof Placement>>): void {
  for (const constraint of placement.at('spreadConstraints').items()) {
    const byField = constraint.at('spreadByField');
    if (!byField.text && !constraint.at('spreadByLabel').text) byField.set('cluster');
    if (!constraint.at('minGroups').value) constraint.at('minGroups').set(1);
  }
  const scheduling = placement.at('replicaScheduling');
  const preference = scheduling.at('replicaDivisionPreference');
  if (scheduling.at('replicaSchedulingType').text === 'Divided' && !preference.text) preference.set('Weighted');
}

function addDefaultTolerations(placement: Draft<Infer<typeof Placement>>, settings: RuleSettings): void {
  const tolerations = placement.at('clusterTolerations');
  const tolerate = (key: string, tolerationSeconds: number | bigint | undefined) => {
    if (tolerationSeconds === undefined) return;
    const held = tolerations.value?.some(
      (other) => other?.key === key && other.operator === 'Exists' && other.effect === 'NoExecute' && !other.value,
    );
    if (!held) tolerations.append({ key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds });
  };
  tolerate('cluster.karmada.io/not-ready', settings.defaultNotReadyTolerationSeconds);
  tolerate('cluster.karmada.io/unreachable', settings.defaultUnreachableTolerationSeconds);
}
