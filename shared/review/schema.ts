/**
 * Schemas that read an object as Go decodes it: every member is optional, `null` is absent, and unknown members are
 * ignored. A schema only checks. Rules get the object as it came, so a default or transform in one has no effect.
 */
import type { input, ZodMiniType } from 'zod/mini';
import type { Fault, Step } from '../kube/fault.js';
import { isInt32, isInt64, isObject } from '../kube/json.js';
import { type Condition, integerBetween, is } from './conditions/condition.js';
import { fitsOutline, type Outline } from './outline.js';
import * as z from './zod.lazy.js';

export type Schema<T = unknown> = ZodMiniType<unknown, T>;
export type Infer<S extends Schema> = input<S>;

type Members<Shape extends Record<string, Schema>> = { [K in keyof Shape]?: Infer<Shape[K]> | null };

/** A zod schema that is built when anything but its outline is asked for. A copy that `.check()` makes has none. */
function outlined<T>(outline: Outline, build: () => Schema): Schema<T> {
  let built: Schema | undefined;
  const get = (_: unknown, name: string | symbol) => {
    if (name === 'outline') return outline;
    built ??= build();
    return built[name as keyof Schema];
  };
  return new Proxy({}, { get }) as Schema<T>;
}

/** Without it, a list of a million wrong items would make a million issues. */
const FIRST_ISSUE = { abortEarly: true, reportInput: true };

/** A schema that is made with `z` checks its value itself. */
export function outlineOf(schema: Schema | undefined): Outline {
  if (!schema) return {};
  const { outline } = schema as { outline?: Outline };
  if (outline) return outline;
  const { shape } = schema as { shape?: Record<string, Schema> };
  const passes = (value: unknown) => schema.safeParse(value, FIRST_ISSUE).success;
  return shape ? { members: mapValues(shape, outlineOf), opaque: true, passes } : { passes };
}

/** The result has no prototype, so that an object's member named `constructor` finds nothing in it. */
function mapValues<A, B>(record: Record<string, A>, change: (value: A) => B): Record<string, B> {
  const changed = Object.create(null);
  for (const [key, value] of Object.entries(record)) changed[key] = change(value);
  return changed;
}

export const struct = <Shape extends Record<string, Schema>>(shape: Shape) =>
  outlined<Members<Shape>>({ members: mapValues(shape, outlineOf) }, () => z.object(mapValues(shape, z.nullish)));

export const list = <T>(item: Schema<T>) =>
  outlined<(T | null | undefined)[]>({ items: outlineOf(item) }, () => z.array(z.nullish(item)));

type MisfitFinder = (value: unknown) => Fault | undefined;

const checking = (misfitIn: MisfitFinder): Schema =>
  z.unknown().check((payload) => {
    const fault = misfitIn(payload.value);
    if (fault) payload.issues.push({ code: 'custom', input: payload.value, params: { fault } });
  });

/** A value that a function checks. `misfitIn` gives the fault, with its path from that value on. */
export const checkedBy = <T>(misfitIn: MisfitFinder) =>
  outlined<T>({ passes: (value) => !misfitIn(value) }, () => checking(misfitIn));

/** Not `z.record`, which passes over a key named `__proto__`: to Kubernetes that is a name like any other. */
export const map = <T>(values: Schema<T>) =>
  outlined<Record<string, T | null | undefined>>({ values: outlineOf(values) }, () =>
    checking((value) => {
      if (!isObject(value)) return { path: [], detail: 'expected an object' };
      for (const key of Object.keys(value)) {
        const fault = value[key] === null ? undefined : firstMisfit(values, value[key]);
        if (fault) return { ...fault, path: [{ key }, ...fault.path] };
      }
    }),
  );

/** A number or string that must pass a test. Its fault shows the value. */
export const scalar = <T>(passes: (value: unknown) => boolean, expected: string, fits?: Condition) =>
  outlined<T>({ fits, passes }, () => z.custom(passes, { error: `expected ${expected}`, params: { shown: true } }));

const isText = (value: unknown) => typeof value === 'string';
const isFlag = (value: unknown) => typeof value === 'boolean';

export const text = outlined<string>({ fits: is('string'), passes: isText }, () => z.string());
export const flag = outlined<boolean>({ fits: is('boolean'), passes: isFlag }, () => z.boolean());
export const anything = outlined<unknown>({ fits: true, passes: () => true }, () => z.unknown());
export const texts = list(text);
export const textMap = map(text);
export const int32 = scalar<number>(isInt32, 'a 32-bit integer', integerBetween(-(2 ** 31), 2 ** 31 - 1));
export const int64 = scalar<number | bigint>(isInt64, 'a 64-bit integer', is('integer'));

/** Returns a function that finds the first place where a value does not fit the schema. */
export function misfitFinder(schema: Schema): MisfitFinder {
  const outline = outlineOf(schema);
  return (value) => (fitsOutline(outline, value) ? undefined : firstMisfit(schema, value));
}

function firstMisfit(schema: Schema, value: unknown): Fault | undefined {
  const [issue] = z.safeParse(schema, value, { ...FIRST_ISSUE, error: z.inEnglish }).error?.issues ?? [];
  if (!issue) return;
  const path = issue.path as Step[];
  const { fault, shown } = (issue.code === 'custom' && issue.params) || {};
  if (fault) return { type: 'FieldValueInvalid', ...fault, path: [...path, ...fault.path] };
  const detail = issue.message.replace(/^Invalid input: /, '');
  return { path, type: 'FieldValueInvalid', value: shown && issue.input, detail };
}
