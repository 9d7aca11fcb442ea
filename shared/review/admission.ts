/** Turns a plain typed rule into a webhook. */
import { FaultList, formatFault } from '../kube/fault.js';
import { emptyReport, Field, type Report } from '../kube/field.js';
import { isObject, type JsonObject } from '../kube/json.js';
import { apiVersionOf, type Resource } from '../kube/resource.js';
import type { ReviewRequest } from './codec.js';
import { conclude } from './conclude.js';
import { anyOf, at, type Condition, not, oneOf } from './conditions/condition.js';
import { holds } from './conditions/holds.js';
import type { AdmissionDeclaration, Operation } from './declaration.js';
import { Draft, type EditReport } from './draft.js';
import { isOneOf, type MaybeKind, objectReader, outlineFor, Unreadable } from './object.js';
import type { Outline } from './outline.js';
import { Patch } from './patch.js';
import type { AnyParameters, Definition, MutatorDefinition, Rule, ValidatorDefinition, Write } from './rule.js';
import { misfitFinder, type Schema } from './schema.js';
import type { Step } from './steps.js';
import { aboutReplicas, scaledBy, workloadOf } from './subresources.js';
import { custom } from './suite.js';
import { deny, failed, UNREADABLE, type Verdict } from './verdict.js';
import type { RuleContext, Webhook } from './webhook.js';

export function validating<
  T = never,
  Old = never,
  Op extends Operation = Write,
  P = AnyParameters,
  R extends Resource = Resource,
>(definition: ValidatorDefinition<T, Old, Op, P, R>): Webhook {
  const { checks, validate, upgrade, ...common } = definition;
  const resources = resourcesOf(definition);
  const { read, readOld } = readersOf(definition, upgrade);
  return webhook(common as AnyDefinition, {
    type: 'validating',
    steps: checks,
    rule: validate,
    // The conditions speak of the upgraded object, which the apiserver does not have.
    alsoNeeded: upgrade !== undefined && not(at('apiVersion', oneOf(apiVersionOf(resources[0])))),
    open({ operation, object, oldObject }) {
      const report = emptyReport();
      if (operation === 'DELETE') {
        const stored = new Field(read(oldObject, 'oldObject'), report);
        return { report, object: stored, oldObject: stored };
      }
      const given = new Field(read(object, 'object'), report);
      const stored = readOld && operation === 'UPDATE' ? new Field(readOld(oldObject, 'oldObject'), report) : undefined;
      return { report, object: given, oldObject: stored };
    },
  });
}

/** A validator of deletions alone. */
export const validatingDeletion = <T = never, P = AnyParameters, R extends Resource = Resource>(
  definition: ValidatorDefinition<T, never, 'DELETE', P, R>,
): Webhook => validating<T, never, 'DELETE', P, R>({ operations: ['DELETE'], ...definition });

export function mutating<T = never, Old = never, P = AnyParameters, R extends Resource = Resource>(
  definition: MutatorDefinition<T, Old, P, R>,
): Webhook {
  const { edits, mutate, ...common } = definition;
  const resources = resourcesOf(definition);
  const { read, readOld } = readersOf(definition);
  return webhook(common as AnyDefinition, {
    type: 'mutating',
    steps: edits,
    rule: mutate,
    alsoNeeded: false,
    open({ object, oldObject }) {
      const report: EditReport = { faults: new FaultList(), warnings: new FaultList(), patch: new Patch() };
      const draft = new Draft<unknown>(read(object, 'object'), report);
      // A mutator does what it can without the stored object. Refusing such a request is for the validator.
      const hasOld = readOld && isObject(oldObject) && resources.some((each) => isOneOf(each, oldObject));
      return {
        report,
        object: draft,
        oldObject: hasOld ? new Field(readOld(oldObject, 'oldObject'), report) : undefined,
      };
    },
  });
}

type AnyDefinition = Definition<unknown, unknown, Operation, unknown>;
type Targets = Pick<AnyDefinition, 'resource' | 'resources' | 'schema' | 'oldSchema'>;

const resourcesOf = ({ resource, resources }: Targets) =>
  (resources ?? [resource]) as readonly [MaybeKind, ...MaybeKind[]];

function readersOf(definition: Targets, upgrade?: (object: JsonObject) => JsonObject) {
  const { schema, oldSchema } = definition;
  const readerFor = (own: Schema | undefined) => objectReader(resourcesOf(definition), own, upgrade);
  const read = readerFor(schema);
  return { read, readOld: oldSchema ? readerFor(oldSchema) : schema ? undefined : read };
}

/** A declaration is data. Whatever is no resource stays as it is, for the build to name. */
function withoutSchema(resource: MaybeKind): Resource {
  if (!resource?.schema) return resource;
  const { schema, ...plain } = resource;
  return plain;
}

/** No schema is applied: a Scale tells too little to fit one, and the apiserver has checked what it does tell. */
function openScale({ object, oldObject }: ReviewRequest, workload: Resource) {
  const report = emptyReport();
  const cursorOn = (scale: unknown) => new Field<unknown>(workloadOf(scale, workload), report);
  return { report, object: cursorOn(object), oldObject: cursorOn(oldObject) };
}

/** Where validators and mutators differ. */
interface Parts<Place extends Field<unknown>> {
  type: AdmissionDeclaration['type'];
  steps: Step<Place> | undefined;
  rule: Rule<never> | undefined;
  alsoNeeded: Condition;
  open(request: ReviewRequest): { report: Report; object: Place; oldObject: Field<unknown> | undefined };
}

function webhook<Place extends Field<unknown>>(
  definition: AnyDefinition,
  { type, steps, rule, alsoNeeded, open }: Parts<Place>,
): Webhook {
  const { resource, schema, oldSchema, parameters, onlyIf = true, concerns, ...registration } = definition;
  const { suite = custom, operations = ['CREATE', 'UPDATE'], path } = registration;
  const resources = resourcesOf(definition);
  // Whatever else the definition holds stays in, so that the build can name a member that it does not know.
  const declaration: AdmissionDeclaration = {
    type,
    ...registration,
    ...(resource && definition.resources ? { resource } : {}),
    suite,
    name: registration.name ?? `${String(path).slice(1).replaceAll('/', '.')}.${suite.name}.portcullis`,
    operations,
    resources: resources.map(withoutSchema) as [Resource, ...Resource[]],
    outline: outlineFor(resources, schema) as Outline,
    needed: anyOf(alsoNeeded, steps?.needed ?? false, typeof rule === 'function' && onlyIf),
  };
  const misfitInParameters = parameters && misfitFinder(parameters);

  function refuseUnreadable(error: unknown): Verdict {
    if (error instanceof Unreadable) return deny(suite.unreadable ?? UNREADABLE, error.fault);
    throw error;
  }

  function apply(request: ReviewRequest, { settings, cluster, deadline, shadow }: RuleContext, scaled?: Resource) {
    const misfit = misfitInParameters?.(settings.parameters ?? {});
    if (misfit) {
      const fault = { ...misfit, path: ['parameters', ...misfit.path] };
      return failed(`the settings do not suit ${path}: ${formatFault(fault)}`);
    }
    request.operation ??= request.oldObject ? 'UPDATE' : 'CREATE';
    const { report, object, oldObject } = scaled ? openScale(request, scaled) : open(request);
    const stored = request.operation === 'CREATE' ? undefined : (oldObject?.value ?? request.oldObject);
    const roots = { object: object.value, oldObject: stored, request, settings, shadow };
    steps?.run(object as Place, roots);
    const input = { operation: request.operation, object, oldObject, request, settings, cluster, deadline, shadow };
    const returned = rule && holds(onlyIf, object.value, roots) ? rule(input as never) : undefined;
    // A rule that did not wait stays synchronous, and so needs no deadline timer.
    if (!(returned instanceof Promise)) return conclude(declaration, request, report, returned);
    return returned.then((outcome) => conclude(declaration, request, report, outcome)).catch(refuseUnreadable);
  }

  return {
    declaration,
    answer(request, context) {
      if (concerns && !concerns(request)) return {};
      try {
        const scaled = scaledBy(declaration, request);
        const verdict = apply(request, context, scaled);
        if (!scaled) return verdict;
        return verdict instanceof Promise ? verdict.then(aboutReplicas) : aboutReplicas(verdict);
      } catch (error) {
        return refuseUnreadable(error);
      }
    },
  };
}
