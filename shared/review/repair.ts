/**
 * A Go mutator writes the whole object back from its types, which by accident mends manifests that the CRD's schema
 * would refuse. People's files rely on that. A kind's repairs are a tree in the object's own shape, made of these parts.
 */
import { isObject } from '../kube/json.js';
import { formatQuantity, isLooseQuantity, parseQuantity } from '../kube/quantity.js';
import type { Draft } from './draft.js';

export type Repair = (draft: Draft<unknown>) => void;

/** Repairs members of an object. Nothing happens where the object itself is absent, or of the wrong type. */
export function inside(members: Record<string, Repair>): Repair {
  const rows = Object.entries(members);
  return (draft) => {
    if (isObject(draft.value)) for (const [key, repair] of rows) repair(draft.at(key));
  };
}

export const eachItem =
  (repair: Repair): Repair =>
  (draft) => {
    if (draft.hasItems) for (const item of draft.items()) repair(item);
  };

export const eachValue =
  (repair: Repair): Repair =>
  (draft) => {
    for (const [, value] of draft.entries()) repair(value);
  };

/** Puts Go's zero value where a member is missing or a list item is `null`. */
export const fill =
  (zero: unknown): Repair =>
  (draft) => {
    if (!draft.present) draft.set(zero);
  };

/** Like `inside`, but a missing object becomes `{}` first. */
export function filled(members: Record<string, Repair> = {}): Repair {
  const repairMembers = inside(members);
  return (draft) => {
    if (!draft.present) draft.set({});
    repairMembers(draft);
  };
}

/** Removes an explicit zero, so that the CRD's default takes its place. */
export const drop =
  (zero: '' | 0): Repair =>
  (draft) => {
    if (draft.value === zero) draft.remove();
  };

export const dropEmptyList: Repair = (draft) => {
  if (Array.isArray(draft.value) && draft.value.length === 0) draft.remove();
};

export const all =
  (...repairs: Repair[]): Repair =>
  (draft) => {
    for (const repair of repairs) repair(draft);
  };

export const respellLooseQuantity: Repair = (draft) => {
  const quantity = draft.present && isLooseQuantity(draft.value) && parseQuantity(draft.value);
  if (quantity) draft.set(formatQuantity(quantity));
};

export const fillText = fill('');
export const dropEmptyText = drop('');
export const fillTexts = eachItem(fillText);
export const expressions = eachItem(filled({ key: fillText, operator: fillText, values: fillTexts }));
export const selector = inside({ matchExpressions: expressions });
