// What the build makes of a team's own functions. It checks no types, and takes plain JavaScript.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { lineOf } from '../../shared/lambda/log-line.ts';
import { portcullis, writeFiles } from '../support/processes.ts';
import { ownService, ruleSource, WIDGETS } from '../support/service.ts';

const WIDGET = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, data: { size: 'large' } };
const manifests = (folder, ...flags) => portcullis(folder, ['manifests', '--url=https://hooks.example.com', ...flags]);
const check = (folder, ...flags) => portcullis(folder, ['check', '-', ...flags], { input: JSON.stringify(WIDGET) });

test.each([
  ['an unknown member', "namespaces: ['a']", 'Unrecognized key: "namespaces"'],
  ['a list under resource', `resource: [${WIDGETS}]`, 'give several as `resources`'],
  ['a label with its value', "onlyWithLabel: 'k=v'", 'onlyWithLabel: must be a label key'],
  ['a misspelt operation', "operations: ['create']", 'operations[0]'],
  ['a misspelt member in reads', "reads: [['dta']]", 'reads[0]: the schema has no member "dta", only data or list'],
  ['a path in reads that goes into a list', "reads: [['list', 'name']]", 'reads[0]: "name" lies in a list'],
  ['a selector that is none', "namespaceSelector: { env: 'prod' }", 'namespaceSelector: Unrecognized key: "env"'],
  [
    'a bad operator',
    "objectSelector: { matchExpressions: [{ key: 'a', operator: 'in' }] }",
    'matchExpressions[0].operator',
  ],
  ['no rule', 'validate: undefined', 'the rule needs a function'],
  ['a function for onlyIf', 'onlyIf: () => true', 'must be made with `where`'],
  ['a path under /shadow', "path: '/shadow/a'", 'path: must be a path such as'],
  ['a mutator of deletions', "operations: ['DELETE']", 'operations[0]', 'mutating'],
  ['reads in a mutator', "reads: [['data']]", 'Unrecognized key: "reads"', 'mutating'],
])('%s does not build', async (_, members, said, maker) => {
  const { code, stderr } = await manifests(ownService({ 'functions/widget.js': ruleSource(members, { maker }) }));
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(said) });
  expect(stderr).toContain('functions/widget');
});

test('a function cannot take the name of a built-in one and leave its path unserved', async () => {
  const { code, stderr } = await manifests(ownService({ 'functions/validate-propagationpolicy.ts': ruleSource('') }));
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining('/validate-propagationpolicy') });
});

test("a rule gets Node's modules as they are", async () => {
  const source = ruleSource(
    "validate: ({ object }) => object.warn(String(['webcrypto' in crypto, Object.keys(zlib).length > 9]))",
    {
      before: "import crypto from 'node:crypto'; import * as zlib from 'zlib';",
    },
  );
  expect((await check(ownService({ 'functions/widget.ts': source }))).stdout).toContain('true,true');
});

test('a rule that throws is traced to its source, in check and in the log', async () => {
  const folder = ownService({
    'functions/widget.ts': ruleSource('validate: () => sizeOf(undefined)', {
      before: "import { sizeOf } from '../lib/size.js';",
    }),
    'lib/size.ts': 'export function sizeOf(thing: any) {\n  return thing.size;\n}\n',
  });
  expect((await check(folder)).stdout).toContain('(lib/size.ts:2:');

  const lines = [];
  const { handler } = await import(join(folder, 'dist/functions/widget/index.js'));
  await handler.on({ log: (entry) => lines.push(JSON.parse(lineOf(entry))) })({ request: { object: WIDGET } });
  expect(lines[0].failure).toMatch(/^TypeError at lib\/size\.ts:2:\d+ at functions\/widget\.ts:5:/);
});

describe('a suite with a setting and a gate of its own', () => {
  const suite = `{
    name: 'toy', denial: p.INVALID,
    settings: { largestSize: { type: 'string', summary: 'the one size that is too large' } },
    gates: { SizeLimits: false },
  }`;
  const validate = `({ object, settings }) => {
    const size = object.at('data').entry('size');
    if (size.text === settings.largestSize) size.invalid('is too large');
  }`;
  const folder = ownService({
    'functions/toy.ts': ruleSource(`suite: ${suite}, onlyIf: p.where.gateIsOn('SizeLimits'), validate: ${validate}`),
  });
  const settle = (settings) => writeFiles(folder, { 'portcullis.yml': { suites: [], ...settings } });

  test('takes them as flags', async () => {
    const flags = ['--feature-gates=SizeLimits=true', '--largest-size=large'];
    expect(await check(folder, ...flags)).toMatchObject({ code: 1, stdout: expect.stringContaining('is too large') });
    expect([(await check(folder, flags[0])).code, (await check(folder, flags[1])).code]).toEqual([0, 0]);
  });

  test('and from the settings, which the registration follows', async () => {
    const conditions = async () => loadAll((await manifests(folder)).stdout).at(-1).webhooks[0].matchConditions;
    expect(await conditions()).toHaveLength(1);
    settle({ largestSize: 'large', featureGates: { SizeLimits: true } });
    expect((await check(folder)).code).toBe(1);
    expect(await conditions()).toBeFalsy();
  });

  test('with their types checked', async () => {
    settle({ largestSize: 5 });
    expect(await check(folder)).toMatchObject({ code: 2, stderr: expect.stringContaining('largestSize') });
  });
});

test('a bundle that was refused is built again, even if its source comes back as it once was', async () => {
  const folder = ownService({ 'functions/validate-widget.ts': ruleSource('') });
  const [source, aside] = [join(folder, 'functions/validate-widget.ts'), join(folder, 'aside.ts')];
  expect((await check(folder)).code).toBe(0);
  renameSync(source, aside);
  writeFiles(folder, { 'functions/validate-widget.ts': ruleSource('bogus: 1, validate: () => false') });
  expect((await check(folder)).stderr).toContain('bogus');
  renameSync(aside, source);
  expect((await check(folder)).code).toBe(0);
});
