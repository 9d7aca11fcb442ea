import type { Container, PodSpec } from 'kubernetes-types/core/v1.js';
import type { ObjectMeta } from 'kubernetes-types/meta/v1.js';
import { type Fault, formatFault, keyOf, MAX_FAULTS } from '../kube/fault.js';
import type { Field } from '../kube/field.js';
import { type JsonObject, sameJson } from '../kube/json.js';
import { validating } from '../review/admission.js';
import type { ReviewRequest } from '../review/codec.js';
import { keepFaults } from '../review/conclude.js';
import { allOf, anyOf, changed } from '../review/conditions/condition.js';
import { holds } from '../review/conditions/holds.js';
import type { AnyParameters, Kind, Rule, RuleInput, Write } from '../review/rule.js';
import { swayingMembers } from '../review/swaying.js';
import type { Verdict } from '../review/verdict.js';
import type { RuleContext, Webhook } from '../review/webhook.js';
import { pods } from './kinds.js';
import {
  changesPod,
  containersIn,
  describesNewPods,
  isA,
  POD_KINDS,
  type PodDefinition,
  podIn,
  withPod,
} from './pod-templates.js';

/** `metadata`, `spec` and `containers` are the Pod's, or those of the workload's template. */
export interface PodValidation<P = AnyParameters> extends RuleInput<P> {
  operation: Write;
  /** The Pod or workload that is being written. */
  object: Field<{ kind?: string; metadata?: ObjectMeta }>;
  metadata: Field<ObjectMeta>;
  spec: Field<PodSpec>;
  /** Init, ordinary and ephemeral ones. */
  containers: Field<Container>[];
}

/** A validator of Pods, and of every workload that makes them. */
export function validatingPods<P = AnyParameters>(
  definition: PodDefinition<P> & { validate: Rule<PodValidation<P>> },
): Webhook {
  const { validate, onlyIf = true, objectSelector, onlyWithLabel } = definition;
  const comesUnderRule = swayingMembers({ needed: onlyIf, objectSelector, onlyWithLabel }).map(changed);
  const { declaration, answer } = validating<never, never, Write, P, Kind<unknown>>({
    resources: POD_KINDS,
    ...definition,
    // Without a function there is nothing to do, which the build reports.
    onlyIf: typeof validate === 'function' && allOf(anyOf(describesNewPods, changesPod, ...comesUnderRule), onlyIf),
    validate(input) {
      const pod = podIn(input.object);
      return validate(withPod(input, pod, containersIn(pod)) as PodValidation<P>);
    },
  });

  /** Little of a Pod can be changed. One that is older than the rule could else never be relabelled or debugged. */
  async function answerOnPodUpdate(request: ReviewRequest, context: RuleContext): Promise<Verdict> {
    const verdict = await answer(request, context);
    if (!verdict.denial || verdict.failure || verdict.denial.faults.length > MAX_FAULTS) return verdict;
    const { object, oldObject } = request;
    const asCreated = { ...request, operation: 'CREATE', object: oldObject, oldObject: undefined, dryRun: true };
    const known = new Set((await answer(asCreated, context)).denial?.faults.map(formatFault));
    const isOld = (fault: Fault) =>
      known.has(formatFault(fault)) && sameJson(valueAtFault(object, fault), valueAtFault(oldObject, fault));
    return { ...keepFaults(verdict, (fault) => !isOld(fault)), warnings: verdict.warnings };
  }

  const isPod = isA(pods);
  return {
    declaration,
    answer: (request, context) =>
      request.oldObject && holds(isPod, request.object, { request })
        ? answerOnPodUpdate(request, context)
        : answer(request, context),
  };
}

const valueAtFault = (object: unknown, { path }: Fault) =>
  path.reduce((holder, step) => (holder as JsonObject | undefined)?.[keyOf(step)], object);
