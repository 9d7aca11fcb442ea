import type { Field } from '../../../kube/field.js';
import { checkMetadata } from '../../../kube/metadata.js';
import { apiVersionOf } from '../../../kube/resource.js';
import { validating } from '../../../review/admission.js';
import { type Infer, int32, list, struct, text } from '../../../review/schema.js';
import { METADATA_READS, metadata } from '../../../review/schemas/metadata.js';
import { karmadaHook } from '../suite.js';
import { checkReference, Reference } from './reference.js';
import { cronFederatedHpas, federatedHpas } from './resources.js';
import { controllerRuns, scheduleProblem } from './schedule.js';
import { timeZone } from './time-zones.js';

const Rule = struct({
  name: text,
  schedule: text,
  timeZone: text,
  targetReplicas: int32,
  targetMinReplicas: int32,
  targetMaxReplicas: int32,
});

export const validateCronFederatedHpa = validating({
  ...karmadaHook('validate', cronFederatedHpas),
  summary: 'Checks the target, and the schedule, time zone and replicas of each rule',
  schema: struct({ metadata, spec: struct({ scaleTargetRef: Reference, rules: list(Rule) }) }),
  reads: [...METADATA_READS, ['spec']],
  validate({ object }) {
    checkMetadata(object.at('metadata'));
    const target = object.at('spec').at('scaleTargetRef');
    const scalesHpa = target.at('apiVersion').text === apiVersionOf(federatedHpas);
    // Else either the apiVersion or the kind is the mistake, and so it is open which replicas a rule needs.
    const isTargetClear = !scalesHpa || target.at('kind').oneOf([federatedHpas.kind]);
    checkReference(target);

    const names = new Set<string>();
    for (const rule of object.at('spec').at('rules').items()) {
      rule.at('name').uniqueIn(names);
      checkSchedule(rule.at('schedule'));
      rule.at('timeZone').matches(timeZone);
      if (!isTargetClear) continue;
      if (scalesHpa) checkBounds(rule);
      else if (rule.at('targetReplicas').present) rule.at('targetReplicas').inRange(0);
      else rule.at('targetReplicas').required('a rule that scales a workload needs it');
    }
  },
});

function checkSchedule(schedule: Field<string>): void {
  const problem = scheduleProblem(schedule.text);
  if (problem) schedule.invalid(problem);
  else if (!controllerRuns(schedule.text)) {
    schedule.warn(
      "will never run: Karmada's controller takes five plain fields, with weekdays 0 to 6, or @hourly to @yearly",
    );
  }
}

function checkBounds(rule: Field<Infer<typeof Rule>>): void {
  const min = rule.at('targetMinReplicas');
  const max = rule.at('targetMaxReplicas');
  if (!min.present && !max.present) max.required('a rule that scales a FederatedHPA needs it, or targetMinReplicas');
  if (min.present) min.inRange(1);
  if (max.value === undefined) return;
  max.inRange(1);
  if ((min.value ?? 1) > max.value) min.invalid(`must not exceed targetMaxReplicas (${max.value})`, min.value ?? 1);
}
