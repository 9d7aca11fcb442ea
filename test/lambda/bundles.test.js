import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { bundleOf, exampleOf, FUNCTIONS } from '../support/paths.ts';
import { scratch } from '../support/processes.js';
import { handlerOf } from '../support/webhooks.ts';

const BUDGET_BYTES = 52_000;

test.each(FUNCTIONS)('$name keeps to its budget, and holds no other rule and no AWS SDK', ({ name, declaration }) => {
  const code = readFileSync(bundleOf(name), 'utf8');
  expect(Buffer.byteLength(code)).toBeLessThanOrEqual(BUDGET_BYTES);
  expect(code).not.toMatch(/smithy|aws-sdk/i);
  const strangers = FUNCTIONS.filter(
    (other) => other.declaration.summary && other.declaration.summary !== declaration.summary,
  );
  expect(
    strangers.filter((other) => code.includes(`"${other.declaration.summary}"`)).map((other) => other.name),
  ).toEqual([]);
  expect(readdirSync(dirname(bundleOf(name))).includes('cluster.js')).toBe(declaration.cluster !== undefined);
});

test.each(FUNCTIONS)('$name answers its example', async ({ name, declaration }) => {
  const handler = await handlerOf(name);
  // Lambda's Node 24 runtime takes a third parameter for a callback, and refuses to start.
  expect(handler.length).toBeLessThan(3);
  const expected = {
    probe: { ready: true },
    conversion: { response: { result: { status: 'Success' } } },
    mutating: { response: { allowed: true, patchType: 'JSONPatch' }, patch: expect.any(Array) },
    validating: { response: { allowed: !declaration.operations?.includes('DELETE') } },
  };
  expect(await handler.on({ log() {} })(exampleOf(name))).toMatchObject(expected[declaration.type]);
});

test.each(FUNCTIONS)('$name loads and answers its example without its lazy modules', async ({ name }) => {
  const folder = scratch({ 'package.json': { type: 'module' } });
  copyFileSync(bundleOf(name), join(folder, 'index.js'));
  const { handler } = await import(join(folder, 'index.js'));
  const answers = [await handlerOf(name), handler].map((each) => each.on({ log() {} })(exampleOf(name)));
  const [whole, alone] = (await Promise.all(answers)).map(({ response }) => response?.status);
  expect(alone).toEqual(whole);
});
