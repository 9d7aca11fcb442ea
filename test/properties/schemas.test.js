import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anything, flag, int32, list, map, quantity, struct, text, z } from '../../shared/index.ts';
import { fitsOutline } from '../../shared/review/outline.ts';
import { misfitFinder, outlineOf } from '../../shared/review/schema.ts';
import './arbitraries.js';

const key = fc.constantFrom('a', 'b', 'length');
const keyOfValue = fc.oneof(key, fc.constantFrom('constructor', '__proto__'));
const objectOf = (values) => fc.array(fc.tuple(keyOfValue, values), { maxLength: 3 }).map(Object.fromEntries);

/** Ours and zod's own, nested in each other. */
const { schemas } = fc.letrec((tie) => ({
  schemas: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(text, flag, int32, quantity, anything, z.enum(['1']), text.check(z.minLength(1))),
    fc.dictionary(key, tie('schemas')).map(struct),
    fc.dictionary(key, tie('schemas')).map(z.object),
    ...[list, map, z.array].map((of) => tie('schemas').map((inner) => of(inner))),
  ),
}));

const { values } = fc.letrec((tie) => ({
  values: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, '', '1', 'x', true, 1, 0.5, 2 ** 31, 2n ** 60n),
    fc.array(tie('values'), { maxLength: 2 }),
    objectOf(tie('values')),
  ),
}));

test("a value passes a schema's outline exactly if zod accepts it, and has a fault otherwise", () => {
  fc.assert(
    fc.property(schemas, fc.array(values, { minLength: 40 }), (schema, samples) => {
      for (const value of samples) {
        const { success } = schema.safeParse(value);
        expect([fitsOutline(outlineOf(schema), value), !misfitFinder(schema)(value)]).toEqual([success, success]);
      }
    }),
  );
});

test('a misfit deep inside maps is looked at twice, whatever the depth', () => {
  let looks = 0;
  let [schema, value] = [z.string().check(z.refine(() => !++looks)), 'leaf'];
  for (let depth = 0; depth < 10; depth++) [schema, value] = [map(z.optional(schema)), { a: value }];
  expect(misfitFinder(schema)(value).path).toHaveLength(10);
  expect(looks).toBe(2);
});
