/** Reads a request's objects for a rule, or says why they cannot be read. */
import type { Fault } from '../kube/fault.js';
import { isObject, type JsonObject } from '../kube/json.js';
import { apiVersionOf, type Resource } from '../kube/resource.js';
import { either, quote } from '../kube/text.js';
import type { Outline } from './outline.js';
import { misfitFinder, outlineOf, type Schema } from './schema.js';

export type MaybeKind = Resource & { schema?: Schema };

type Role = 'object' | 'oldObject';

/** Thrown where an object cannot be read. It is no `Error`, for a stack trace would cost more than the whole request. */
export class Unreadable {
  readonly fault: Fault;

  constructor(fault: Fault) {
    this.fault = fault;
  }
}

/** What the objects in a request to a resource call themselves. */
interface Identity {
  kind: string;
  apiVersions: string[];
}

export function identityOf(resource: Resource): Identity {
  const other = resource.subresource?.object;
  if (other) return { kind: other.kind, apiVersions: [other.apiVersion] };
  return { kind: resource.kind, apiVersions: resource.versions.map((version) => apiVersionOf(resource, version)) };
}

/** Like Go's decoder, this takes what an object leaves unsaid from the type that it expects. */
const isUnsaid = (value: unknown) => (value ?? '') === '';
const hasKind = (object: JsonObject, kind: string) => kind === '*' || object.kind === kind || isUnsaid(object.kind);
const hasVersion = ({ apiVersion }: JsonObject, apiVersions: string[]) =>
  apiVersions.some((each) => each === apiVersion || each.endsWith('*')) || isUnsaid(apiVersion);

const answersTo = ({ kind, apiVersions }: Identity, object: JsonObject) =>
  hasKind(object, kind) && hasVersion(object, apiVersions);

export const isOneOf = (resource: Resource, object: JsonObject): boolean => answersTo(identityOf(resource), object);

/** Why the value is an object of none of these kinds. */
function whyStranger(identities: Identity[], object: unknown, role: Role): Fault {
  if (!isObject(object))
    return { path: [], detail: `request.${role} is ${object == null ? 'missing' : 'not a JSON object'}` };
  const expected = either([...new Set(identities.map(({ kind, apiVersions }) => `${kind} of ${either(apiVersions)}`))]);
  const show = (value: unknown) => (typeof value === 'string' ? quote(value) : 'no string');
  return {
    path: [identities.some(({ kind }) => hasKind(object, kind)) ? 'apiVersion' : 'kind'],
    detail: `request.${role} must be a ${expected}, but its kind is ${show(object.kind)} and its apiVersion ${show(object.apiVersion)}`,
  };
}

/** Returns a function that gives the object if it fits the schema, or else its kind's own, and throws `Unreadable` if not. */
export function objectReader(
  resources: readonly MaybeKind[],
  schema: Schema | undefined,
  upgrade?: (object: JsonObject) => JsonObject,
): (object: unknown, role: Role) => unknown {
  const finders = resources.map((each) => schema ?? each?.schema).map((each) => each && misfitFinder(each));
  // Not at once, so that the build can name a resource that is malformed.
  let identities: Identity[] | undefined;
  const check = (object: unknown, role: Role) => {
    identities ??= resources.map(identityOf);
    const index = isObject(object) ? identities.findIndex((each) => answersTo(each, object)) : -1;
    if (index < 0) throw new Unreadable(whyStranger(identities, object, role));
    const misfit = finders[index]?.(object);
    if (!misfit) return object as JsonObject;
    throw new Unreadable(role === 'object' ? misfit : { ...misfit, detail: `${misfit.detail} (in the stored object)` });
  };
  return (given, role) => {
    const object = check(given, role);
    const upgraded = upgrade ? upgrade(object) : object;
    return upgraded === object ? object : check(upgraded, role);
  };
}

/** Of the rule's own schema, or else of the one that its kinds share. Where theirs differ, it says nothing. */
export function outlineFor(resources: readonly MaybeKind[], schema: Schema | undefined): Outline | undefined {
  const schemas = new Set(schema ? [schema] : resources.map((each) => each?.schema));
  if (schemas.has(undefined)) return;
  return schemas.size === 1 ? outlineOf([...schemas][0]) : {};
}
