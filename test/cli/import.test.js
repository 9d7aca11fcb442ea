import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump, load } from 'js-yaml';
import { expect, test } from 'vitest';
import { portcullis, scratch } from '../support/processes.ts';

const SETTINGS = 'clusters:\n  # The first one.\n  prod:\n    kubeconfig: none\n  test: {}\n';

const deployment = (name, ...containers) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: { template: { spec: { containers } } },
});

async function imported(input, settings = SETTINGS) {
  const folder = scratch({ 'portcullis.yml': settings });
  const result = await portcullis(folder, ['import', '--cluster=prod'], { input });
  return { ...result, text: readFileSync(join(folder, 'portcullis.yml'), 'utf8') };
}

const FLAGS = [
  '--bind-address=$(POD_IP)',
  '--feature-gates=AllAlpha=true,MultiplePodTemplatesScheduling=false,FromALaterRelease=true',
  '--allow-no-execute-taint-policy',
  '--default-not-ready-toleration-seconds',
  '30',
];
const TAKEN = {
  featureGates: { FederatedQuotaEnforcement: true, MultiplePodTemplatesScheduling: false },
  allowNoExecuteTaintPolicy: true,
  defaultNotReadyTolerationSeconds: 30,
};
const webhook = { name: 'karmada-webhook', command: ['/bin/karmada-webhook', ...FLAGS] };
const scheduler = deployment('karmada-scheduler', { name: 'scheduler', args: ['--feature-gates=AllAlpha=false'] });

test.each([
  ['a Deployment with a sidecar', dump(deployment('karmada-webhook', webhook, { name: 'proxy' })), TAKEN],
  [
    'a List, in UTF-16',
    Buffer.from(`\ufeff${JSON.stringify({ kind: 'List', items: [scheduler, deployment('a', webhook)] })}`, 'utf16le'),
    TAKEN,
  ],
  ['a command line', `/bin/karmada-webhook \\\r\n  '${FLAGS.join("' \\\r\n  '")}'\r\n`, TAKEN],
  [
    'one without flags, whose defaults are then stated',
    'karmada-webhook',
    {
      featureGates: { FederatedQuotaEnforcement: false, MultiplePodTemplatesScheduling: false },
      allowNoExecuteTaintPolicy: false,
    },
  ],
  [
    "Cluster API's Deployment",
    dump(
      deployment('capi-controller-manager', {
        name: 'manager',
        image: 'cluster-api-controller:v1',
        args: ['--feature-gates', 'MachinePool=true,MachineTaintPropagation=true'],
      }),
    ),
    { featureGates: { MachineTaintPropagation: true } },
  ],
])('settings are made from %s', async (_, input, expected) => {
  const { code, stderr, text } = await imported(input);
  expect(code, stderr).toBe(0);
  expect(load(text)).toEqual({ clusters: { prod: { kubeconfig: 'none', ...expected }, test: {} } });
  expect(text).toContain('# The first one.');
});

test.each([
  ["another component's Deployment", dump(scheduler), 'no Deployment or command line of'],
  ['nothing, as when kubectl has failed', '', 'no Deployment or command line of'],
  ['a variable for a value', 'karmada-webhook --feature-gates=$(GATES)', 'names a variable'],
  ['a value that is none', 'karmada-webhook --allow-no-execute-taint-policy=yes', 'Expected true or false'],
])('%s is refused, and changes nothing', async (_, input, said) => {
  expect(await imported(input)).toMatchObject({ code: 2, stderr: expect.stringContaining(said), text: SETTINGS });
});

const running = (...images) => images.map((image) => dump(deployment('a', { ...webhook, image }))).join('---\n');
const IMAGE = 'registry.example.com:5000/karmada/karmada-webhook';

test.each([
  [':v1.17.3', '1.17'],
  [':v1.18.0', '1.18'],
  [':v1.19.0-rc.0', '1.19'],
  [`:1.17.1@sha256:${'a'.repeat(64)}`, '1.17'],
])('the image tag %s tells the release', async (tag, release) => {
  const { stdout, stderr, text } = await imported(running(IMAGE + tag), `karmadaVersion: "1.16"\n${SETTINGS}`);
  expect(load(text).clusters.prod).toEqual({ kubeconfig: 'none', ...TAKEN, karmadaVersion: release });
  expect(stdout).toContain(`karmadaVersion: ${release}`);
  expect(stderr).not.toContain('karmadaVersion');
});

test.each([
  ['a tag that moves', running(`${IMAGE}:latest`), 'no single image tag tells'],
  ['a build between two releases', running(`${IMAGE}:v1.17.0-alpha.1`), 'no single image tag tells'],
  ["another product's image", running('example.com/platform:v1.17.0'), 'no single image tag tells'],
  ['a command line', 'karmada-webhook', 'no single image tag tells'],
  ['a rollout that is under way', running(`${IMAGE}:v1.17.0`, `${IMAGE}:v1.18.0`), 'no single image tag tells'],
  ['a release with no rules here', running(`${IMAGE}:v1.12.0`), 'is at 1.12, and there are rules only for 1.16,'],
])('with %s the release stays, and that is said', async (_, input, said) => {
  const { code, stderr, text } = await imported(input, `karmadaVersion: "1.16"\n${SETTINGS}`);
  expect([code, load(text).clusters.prod.karmadaVersion]).toEqual([0, undefined]);
  expect(stderr).toContain('karmadaVersion stays at 1.16');
  expect(stderr).toContain(said);
});

test('a setting that the original lacks is not kept in silence', async () => {
  expect(await imported('karmada-webhook', `defaultUnreachableTolerationSeconds: 5\n${SETTINGS}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('runs without defaultUnreachableTolerationSeconds'),
  });
});
