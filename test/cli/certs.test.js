import { createHash, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { portcullis, run, scratch, succeed } from '../support/processes.js';

const hasGit = await run('sh', ['-c', 'command -v git']).then(({ code }) => code === 0);

async function authority(settings = '# Ours.\nclusters:\n  prod: # the big one\n') {
  const folder = scratch({ 'portcullis.yml': settings });
  const certs = (...args) => portcullis(folder, ['certs', ...args]);
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  expect([await certs('init'), await certs('issue', 'prod')]).toMatchObject([{ code: 0 }, { code: 0 }]);
  return { folder, certs, read, client: () => new X509Certificate(read('certs/clusters/prod/client.crt')) };
}

test('a client certificate names its cluster, comes from the CA, and is never overwritten', async () => {
  const { certs, read, client } = await authority();
  const first = client();
  expect(first).toMatchObject({ subject: 'CN=prod', ca: false, keyUsage: ['1.3.6.1.5.5.7.3.2'] });
  expect(first.verify(new X509Certificate(read('certs/ca.crt')).publicKey)).toBe(true);
  for (const again of [['init'], ['issue', 'prod'], ['issue', '../up'], ['renew', 'absent'], ['revoke', 'typo']])
    expect((await certs(...again)).code).toBe(2);
  expect(client().serialNumber).toBe(first.serialNumber);
});

test('revoking a cluster takes in its former certificates, and keeps the comments of the settings', async () => {
  const { certs, read, client } = await authority();
  const serials = [client().serialNumber];
  await certs('renew', 'prod');
  serials.unshift(client().serialNumber);
  await certs('revoke', 'prod');
  expect(load(read('portcullis.yml')).certificates.revoked).toEqual(serials.map((serial) => serial.toLowerCase()));
  expect(read('portcullis.yml')).toMatch(/# Ours\..*# the big one/s);
  expect((await certs('list')).stdout.match(/valid|revoked/g)).toEqual(['valid', 'revoked', 'revoked']);
});

test('a former CA is retired only once nothing depends on it', async () => {
  const { certs, read } = await authority();
  const count = () => read('certs/ca.crt').match(/BEGIN CERTIFICATE/g).length;
  await certs('rotate-ca');
  expect(await certs('retire-ca')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('clusters/prod/client.crt'),
  });
  expect(count()).toBe(2);
  await certs('renew', 'prod');
  await certs('retire-ca');
  expect(count()).toBe(1);
});

test.each([
  ['a named cluster', undefined, 'prod', (settings) => settings.clusters.prod],
  ['the default cluster', '# Nothing yet.\n', 'default', (settings) => settings],
  [
    "a stage's cluster",
    'clusters: {a: }\nstages: {dev: {clusters: {prod: }}}',
    'prod',
    (settings) => settings.stages.dev.clusters.prod,
  ],
])('a token for %s has 256 bits, of which the settings hold only the hash', async (_, settings, name, entryOf) => {
  const { certs, read } = await authority(settings);
  const { stdout } = await certs('token', name);
  const token = read(`certs/clusters/${name}/token`).trim();
  expect(Buffer.from(token, 'base64url')).toHaveLength(32);
  expect(entryOf(load(read('portcullis.yml'))).token).toEqual({
    sha256: createHash('sha256').update(token).digest('hex'),
  });
  expect(stdout + read('portcullis.yml')).not.toContain(token);
  expect((await certs('token', name)).code).toBe(2);
});

test.runIf(hasGit)('git takes the certificates, and no key or token', async () => {
  const { folder, certs } = await authority();
  for (const command of [
    ['rotate-ca'],
    ['renew', 'prod'],
    ['token', 'prod'],
    ['token', 'prod', '--replace'],
    ['server'],
  ])
    await certs(...command);
  await succeed('git', ['init', '-q'], { cwd: folder });
  const files = (await succeed('git', ['ls-files', '--others', '--exclude-standard', 'certs'], { cwd: folder }))
    .trim()
    .split('\n');
  expect(files).toContain('certs/ca.crt');
  expect(files.filter((file) => !/\.crt$|\.gitignore$/.test(file))).toEqual([]);
});

test('settings that clusters share through an anchor are left alone', async () => {
  const settings = 'clusters: {prod: &usual {suites: [karmada]}, test: *usual}\n';
  const { certs, read } = await authority(settings);
  for (const name of ['prod', 'test'])
    expect(await certs('token', name)).toMatchObject({ code: 2, stderr: expect.stringContaining('anchor') });
  expect(read('portcullis.yml')).toBe(settings);
});
