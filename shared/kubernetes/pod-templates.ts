/** Where a Pod is described: in itself, or in the template of a workload. */
import type { Container, PodTemplateSpec } from 'kubernetes-types/core/v1.js';
import type { Field } from '../kube/field.js';
import type { JsonObject } from '../kube/json.js';
import {
  allOf,
  anyOf,
  at,
  type Condition,
  changed,
  from,
  not,
  oneOf,
  operationIs,
} from '../review/conditions/condition.js';
import type { Definition, Kind, Write } from '../review/rule.js';
import {
  cronJobs,
  daemonSets,
  deployments,
  jobs,
  pods,
  replicaSets,
  replicationControllers,
  statefulSets,
} from './kinds.js';

/** What the author of a rule on Pods may declare. The kinds and the operations are settled. */
export type PodDefinition<P> = Omit<
  Definition<unknown, never, Write, P>,
  'resource' | 'resources' | 'operations' | 'subresources' | 'schema' | 'oldSchema'
>;

export const POD_KINDS: Kind<unknown>[] = [
  pods,
  deployments,
  replicaSets,
  statefulSets,
  daemonSets,
  replicationControllers,
  jobs,
  cronJobs,
];

const TEMPLATE = ['spec', 'template'];
const JOB_TEMPLATE = ['spec', 'jobTemplate', ...TEMPLATE];

/** A test's object may leave its kind unsaid, and a bare review its resource. */
export const isA = ({ kind, plural }: Kind<unknown>): Condition =>
  anyOf(at('kind', oneOf(kind)), from('request', ['resource', 'resource'], oneOf(plural)));

export const isUpdate = operationIs('UPDATE');

/** Whatever else changes, such as the replicas or a finalizer, is no business of a rule on Pods. */
export const describesNewPods = anyOf(not(isUpdate), changed(TEMPLATE), changed(JOB_TEMPLATE));

export const changesPod = allOf(
  isA(pods),
  anyOf(changed(['spec']), changed(['metadata', 'labels']), changed(['metadata', 'annotations'])),
);

/** The Pod itself, or the workload's template. */
export function podIn(object: Field<unknown>): Field<PodTemplateSpec> {
  const spec = object.at('spec');
  const path = spec.has('jobTemplate') ? JOB_TEMPLATE : spec.has('template') ? TEMPLATE : [];
  return path.reduce((place, key) => place.at(key), object) as Field<PodTemplateSpec>;
}

export function containersIn(pod: Field<PodTemplateSpec>): Field<Container>[] {
  const spec = pod.at('spec');
  return spec
    .at('initContainers')
    .items()
    .concat(spec.at('containers').items(), spec.at('ephemeralContainers').items());
}

/** The input is made for this one call. To copy it with a spread would take longer than most rules do. */
export function withPod(input: object, pod: Field<PodTemplateSpec>, containers: unknown): object {
  const members = input as JsonObject;
  members.metadata = pod.at('metadata');
  members.spec = pod.at('spec');
  members.containers = containers;
  return members;
}
