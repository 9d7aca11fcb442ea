import type { Outline } from '../outline.js';
import { allOf, anyOf, at, type Condition, changed, is, not, type Path, someItem, someValue } from './condition.js';

/**
 * Holds unless a present value surely fits the schema of which this is the outline. `path` leads to the value from
 * the object, as long as no list or map is on the way.
 */
export function mayMisfit(outline: Outline, path?: Path): Condition {
  if (outline.fits !== undefined) return not(outline.fits);
  if (outline.items) return anyOf(not(is('list')), someItem(mayMisfit(outline.items)));
  if (outline.values) return anyOf(not(is('object')), someValue(mayMisfit(outline.values)));
  // Only its own code can check it, and that has seen what is stored.
  if (!outline.members || outline.opaque) return path?.length ? changed(path) : true;
  const members = Object.entries(outline.members).map(([key, inner]) =>
    at(key, allOf(not(is('missing')), mayMisfit(inner, path && [...path, key]))),
  );
  return anyOf(not(is('object')), ...members);
}
