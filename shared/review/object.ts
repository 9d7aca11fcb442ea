import type { Fault } from '../kube/fault.js';
import { isObject } from '../kube/json.js';
import { apiVersionOf, type Resource } from '../kube/resource.js';
import { either, quote } from '../kube/text.js';

/** Returns a function that tells why a request's `object` or `oldObject` is not one of the resource. */
export function identityChecker(resource: Resource): (object: unknown, role: string) => Fault | undefined {
  const apiVersions = resource.versions.map((version) => apiVersionOf(resource, version));
  const show = (value: unknown) => (typeof value === 'string' ? quote(value) : 'no string');
  return (object, role) => {
    if (!isObject(object)) {
      return { path: [], detail: `request.${role} is ${object == null ? 'missing' : 'not a JSON object'}` };
    }
    // Like Go's decoder, this takes what an object leaves unsaid from the type that it expects.
    const kind = (object.kind ?? '') === '' ? resource.kind : object.kind;
    const apiVersion = (object.apiVersion ?? '') === '' ? apiVersions[0] : object.apiVersion;
    const kindFits = resource.kind === '*' || kind === resource.kind;
    if (kindFits && (resource.versions[0] === '*' || apiVersions.includes(apiVersion as string))) return;
    const expected = `${resource.kind} of ${either(apiVersions)}`;
    return {
      path: [kindFits ? 'apiVersion' : 'kind'],
      detail: `request.${role} must be a ${expected}, but its kind is ${show(kind)} and its apiVersion ${show(apiVersion)}`,
    };
  };
}

/** Thrown where an object cannot be read. It is no `Error`, for a stack trace would cost more than the whole request. */
export class Unreadable {
  readonly fault: Fault;

  constructor(fault: Fault) {
    this.fault = fault;
  }
}
