import type { StringMap } from '../../kube/labels.js';
import type { Resource } from '../../kube/resource.js';
import type { Draft } from '../../review/draft.js';

/** The label by which Karmada's controllers find what belongs to an object. Only the mutators mint it. */
export const permanentIdLabel = ({ kind }: Resource): string => `${kind.toLowerCase()}.karmada.io/permanent-id`;

/** Keeps any id that the object has; else takes the former one, or mints one. */
export function ensurePermanentId(labels: Draft<StringMap>, label: string, formerId = ''): string {
  const id = labels.entry(label);
  if (!id.text) id.set(formerId || crypto.randomUUID());
  return id.text;
}
