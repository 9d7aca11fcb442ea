import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startServe } from '../support/https.ts';
import { BIN, ROOT } from '../support/paths.ts';
import { launch, portcullis, scratch, writeFiles } from '../support/processes.ts';
import { ownService, ruleSource } from '../support/service.ts';

describe.runIf(process.execve && process.platform === 'linux')("the bound on V8's young generation", () => {
  async function boundsOf(nodeFlags, env) {
    const cwd = scratch({ 'portcullis.yml': 'suites: []\n' });
    const server = launch(process.execPath, [...nodeFlags, BIN, 'serve', '--secure-port=0'], { cwd, env });
    await server.ready(() => server.log().includes('Serving'));
    expect(server.log()).not.toMatch(/warning|flag/i);
    const words = readFileSync(`/proc/${server.child.pid}/cmdline`, 'utf8').split('\0');
    return words.slice(1, words.indexOf(BIN));
  }

  test("is set in the same process, beside the operator's other flags", async () => {
    expect(await boundsOf(['--no-deprecation'])).toEqual(['--max-semi-space-size=8', '--no-deprecation']);
  });

  test("is the operator's, if they give one", async () => {
    expect(await boundsOf(['--max-semi-space-size=32'])).toEqual(['--max-semi-space-size=32']);
    expect(await boundsOf([], { NODE_OPTIONS: '--max_semi_space_size=32' })).toEqual([]);
  });
});

test('a setting that an own suite has declared since the last build is taken at the start', async () => {
  const rule = (settings) => `
    import { lambda, struct, validating } from 'portcullis';
    export const handler = lambda(validating({
      suite: { name: 'toys', denial: { code: 403, reason: 'Forbidden' }, settings: ${JSON.stringify(settings)} },
      path: '/validate-toy',
      resource: { group: 'toys.example.com', versions: ['v1'], kind: 'Toy', plural: 'toys', scope: 'Namespaced' },
      schema: struct({}),
      validate() {},
    }));`;
  const folder = scratch({ 'portcullis.yml': 'suites: []\n', 'functions/validate-toy.ts': rule({}) });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/portcullis'));
  (await startServe(folder)).child.kill();

  writeFiles(folder, {
    'portcullis.yml': 'suites: []\nmostToys: 3\n',
    'functions/validate-toy.ts': rule({ mostToys: { type: 'integer', summary: 'how many toys' } }),
  });
  expect((await startServe(folder)).log()).toContain('Serving 2 functions');
});

test('a process that a rule leaves behind, holding on to stderr, does not hold up the start', async () => {
  const before = `import { spawn } from 'node:child_process';
    if (process.argv[2] !== 'serve') spawn('sh', ['-c', 'while echo >&2; do sleep 1; done'], { stdio: 'inherit' });`;
  const folder = ownService({ 'functions/validate-widget.ts': ruleSource('', { before }) });
  expect((await startServe(folder)).log()).toContain('Serving 2 functions');
});

test('a rule that ends the process as it loads is named as the cause, at the very first start too', async () => {
  const folder = ownService({ 'functions/validate-widget.ts': ruleSource('', { before: 'process.exit(0);' }) });
  expect(await portcullis(folder, ['serve', '--secure-port=0'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ends the process'),
  });
});
