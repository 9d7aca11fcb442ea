import { isObject } from '../kube/json.js';
import type { Condition } from './conditions/condition.js';

/**
 * A schema as a plain tree. From it `reads` is checked and a match condition made, and a function sees that an object fits.
 * One with no member says nothing.
 */
export interface Outline {
  members?: Record<string, Outline>;
  items?: Outline;
  values?: Outline;
  /** Holds only for a scalar that fits. It may pass over rare spellings. */
  fits?: Condition;
  /** There is more to it than the outline says. */
  opaque?: boolean;
  /** The whole check, where that is code. It does not reach an apiserver. */
  passes?: (value: unknown) => boolean;
}

/** Asks here what `mayMisfit` asks of an apiserver. Whatever does not pass is for zod to judge, and to explain. */
export function fitsOutline({ passes, items, values, members }: Outline, value: unknown): boolean {
  if (passes) return passes(value);
  if (items) {
    if (!Array.isArray(value)) return false;
    for (const item of value) if (item != null && !fitsOutline(items, item)) return false;
    return true;
  }
  if (!isObject(value) || !(values ?? members)) return false;
  for (const key in value) {
    const item = value[key];
    const inner = values ?? members?.[key];
    if (inner && item != null && !fitsOutline(inner, item)) return false;
  }
  return true;
}
