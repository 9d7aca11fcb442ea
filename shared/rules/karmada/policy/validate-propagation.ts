import type { Field } from '../../../kube/field.js';
import { labelKey } from '../../../kube/names.js';
import type { Resource } from '../../../kube/resource.js';
import { quote } from '../../../kube/text.js';
import { validating } from '../../../review/admission.js';
import { holds } from '../../../review/conditions/holds.js';
import { flag, type Infer, int32, list, struct, text, textMap, texts } from '../../../review/schema.js';
import type { RuleSettings } from '../../../review/webhook.js';
import { permanentIdLabel } from '../permanent-id.js';
import { releaseOf } from '../releases.js';
import { karmadaHook } from '../suite.js';
import { applicationFailoverMembers, isGraceful } from './failover.js';
import { checkPlacement, Placement } from './placement.js';
import { checkResourceSelectors, ResourceSelectors } from './selectors.js';
import { warnOfUnschedulable } from './warnings/scheduling.js';
import { warnOfEmptySelectors, warnOfUnpropagated } from './warnings/selection.js';

const statePreservation = struct({ rules: list(struct({ aliasLabelName: text })) });
const metadata = struct({ labels: textMap });

/** Read in the stored policy too. */
const alwaysRead = {
  schedulerName: text,
  priority: int32,
  failover: struct({
    application: struct({ ...applicationFailoverMembers, statePreservation }),
    cluster: struct({ statePreservation }),
  }),
};

const Spec = struct({
  ...alwaysRead,
  resourceSelectors: ResourceSelectors,
  preemption: text,
  propagateDeps: flag,
  placement: Placement,
  suspension: struct({ dispatching: flag, dispatchingOnClusters: struct({ clusterNames: texts }) }),
});

export function propagationValidator(resource: Resource) {
  const idLabel = permanentIdLabel(resource);
  return validating({
    ...karmadaHook('validate', resource),
    summary: 'Checks selectors, placement, failover and suspension; keeps the id and the scheduler fixed',
    schema: struct({ metadata, spec: Spec }),
    oldSchema: struct({ metadata, spec: struct(alwaysRead) }),
    reads: [['spec'], ['metadata', 'labels', idLabel]],
    validate({ object, oldObject, request, settings }) {
      const spec = object.at('spec');
      if (oldObject) checkUnchanged(spec.at('schedulerName'), oldObject.at('spec').at('schedulerName'));
      const id = object.at('metadata').at('labels').entry(idLabel);
      const formerId = oldObject?.at('metadata').at('labels').entry(idLabel);
      if (!formerId?.text && !object.at('metadata').at('labels').has(idLabel)) {
        id.required('the mutating webhook sets it when a policy is created; one made without it must be created anew');
      } else if (formerId) checkUnchanged(id, formerId);

      const selectors = spec.at('resourceSelectors');
      checkResourceSelectors(
        selectors,
        releaseOf(settings),
        resource.scope === 'Namespaced' ? (request.namespace ?? '') : undefined,
      );
      warnOfEmptySelectors(selectors, resource.scope === 'Namespaced');
      warnOfUnpropagated(selectors);
      if (spec.at('preemption').text === 'Always') {
        for (const name of selectors.items().map((selector) => selector.at('name'))) {
          if (!name.text) name.required('a policy that preempts must name each resource');
        }
      }
      checkPlacement(spec.at('placement'), releaseOf(settings));
      warnOfUnschedulable(spec.at('placement'));
      checkFailover(spec, settings);

      const suspension = spec.at('suspension');
      if (suspension.at('dispatching').value && suspension.at('dispatchingOnClusters').at('clusterNames').hasItems) {
        suspension.invalid('may suspend all clusters (dispatching) or some (dispatchingOnClusters), not both');
      }
    },
  });
}

function checkUnchanged(field: Field<string>, old: Field<string>): void {
  if (field.text !== old.text) field.invalid(`cannot be changed from ${quote(old.text)}`, field.text);
}

function checkFailover(spec: Field<Infer<typeof Spec>>, settings: RuleSettings): void {
  const application = spec.at('failover').at('application');
  if (application.present) {
    const dependencies = spec.at('propagateDeps');
    if (!dependencies.value)
      dependencies.invalid('must be true, so that a workload that fails over finds its dependencies', false);
    application.at('decisionConditions').at('tolerationSeconds').inRange(0);

    const grace = application.at('gracePeriodSeconds');
    if (!holds(isGraceful, application.at('purgeMode').value, { settings })) {
      if (grace.present) grace.invalid('applies only to the purgeMode "Gracefully"');
    } else if (grace.present) grace.inRange(1);
    else grace.required('a graceful purgeMode needs it');
  }
  for (const preservation of [
    application.at('statePreservation'),
    spec.at('failover').at('cluster').at('statePreservation'),
  ]) {
    for (const rule of preservation.at('rules').items()) rule.at('aliasLabelName').matches(labelKey);
  }
}
