import type { Field } from '../../../kube/field.js';
import { pathSegment } from '../../../kube/names.js';
import { type Infer, struct, text } from '../../../review/schema.js';

export const Reference = struct({ apiVersion: text, kind: text, name: text });

/** For a name that becomes part of an API path. */
export function checkPathName(name: Field<string>): void {
  if (name.notEmpty()) name.matches(pathSegment);
}

export function checkReference(reference: Field<Infer<typeof Reference>>): void {
  checkPathName(reference.at('kind'));
  checkPathName(reference.at('name'));
}
