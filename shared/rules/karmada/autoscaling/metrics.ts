import type { Field } from '../../../kube/field.js';
import { checkLabelSelector } from '../../../kube/labels.js';
import { containerResourceName, dnsLabel } from '../../../kube/names.js';
import { quantityOf } from '../../../kube/quantity.js';
import type { Infer } from '../../../review/schema.js';
import type { Metric, Source, Target } from './hpa-schema.js';
import { checkPathName, checkReference } from './reference.js';

type SourceField = Field<Infer<typeof Source>>;

/** Karmada has no external metrics, and passes over that member. */
const SOURCES = [
  { type: 'Object', member: 'object', check: checkObjectSource },
  { type: 'Pods', member: 'pods', check: checkPodsSource },
  { type: 'Resource', member: 'resource', check: checkResourceSource },
  { type: 'ContainerResource', member: 'containerResource', check: checkContainerSource },
] as const;
const TYPES = SOURCES.map(({ type }) => type);

export function checkMetric(metric: Field<Infer<typeof Metric>>): void {
  const type = metric.at('type');
  type.oneOf(TYPES);
  const given = SOURCES.filter(({ member }) => metric.at(member).present);
  for (const source of SOURCES) {
    const field = metric.at(source.member);
    if (source.type === type.text) {
      if (!field.present) field.required(`a metric of the type ${source.type} needs it`);
    } else if (field.present && given.length > 1) {
      field.forbidden('a metric has only the source that its type names');
    }
  }
  for (const { member, check } of given) {
    check(metric.at(member));
    checkTarget(metric.at(member).at('target'));
  }
}

function checkObjectSource(source: SourceField): void {
  checkReference(source.at('describedObject'));
  checkIdentifier(source);
  const average = source.at('target').at('averageValue');
  if (!average.present && !source.at('target').at('value').present) average.required('give it, or value');
}

function checkPodsSource(source: SourceField): void {
  checkIdentifier(source);
  const average = source.at('target').at('averageValue');
  if (!average.present) average.required('a Pods metric needs it');
}

function checkResourceSource(source: SourceField): void {
  source.at('name').notEmpty();
  const utilization = source.at('target').at('averageUtilization');
  const average = source.at('target').at('averageValue');
  if (!utilization.present && !average.present) utilization.required('give it, or averageValue');
  if (utilization.present && average.present) average.forbidden('give it or averageUtilization, not both');
}

function checkContainerSource(source: SourceField): void {
  checkResourceSource(source);
  if (source.at('name').text) source.at('name').matches(containerResourceName);
  if (source.at('container').notEmpty()) source.at('container').matches(dnsLabel);
}

function checkIdentifier(source: SourceField): void {
  checkPathName(source.at('metric').at('name'));
  checkLabelSelector(source.at('metric').at('selector').advisory);
}

function checkTarget(target: Field<Infer<typeof Target>>): void {
  target.at('type').oneOf(['Utilization', 'Value', 'AverageValue']);
  for (const amount of [target.at('value'), target.at('averageValue')]) {
    if (amount.present && quantityOf(amount.value).coefficient <= 0n) amount.invalid('must be above zero');
  }
  if (target.at('averageUtilization').present) target.at('averageUtilization').inRange(1);
}
