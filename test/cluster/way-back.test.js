// What the scripts of `manifests` leave in a real cluster. Each test starts from the originals' registrations.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.ts';
import { writeFiles } from '../support/processes.ts';
import { createSite, mergePatch } from '../support/site.ts';
import {
  CAPI_VALIDATORS,
  NOWHERE,
  OCM_MUTATOR,
  originalConversion,
  originals,
  ownRule,
  RELEASED_FOLDER,
} from '../support/wiring.ts';

const CONFIGURATIONS = 'mutatingwebhookconfigurations,validatingwebhookconfigurations';
const BINDING_CRDS = ['resourcebindings', 'clusterresourcebindings'].map((plural) => `${plural}.work.karmada.io`);
const ALL = ['karmada', 'ocm', 'cluster-api-v1beta2'];
const STANDBY = 'https://127.0.0.2:9';

let site;
let plane;
let before;

const get = async (...what) => JSON.parse(await plane.must(['get', ...what, '-o', 'json'])).items;
async function state() {
  const objects = [...(await get(CONFIGURATIONS)), ...(await get('crd', ...BINDING_CRDS))];
  return Object.fromEntries(
    objects.map(({ kind, metadata: { name, labels, annotations }, webhooks, spec }) => [
      `${kind[0]} ${name}`,
      { labels, annotations, webhooks, spec },
    ]),
  );
}

const choose = (choice) => writeFiles(site.folder, { 'portcullis.yml': { ...choice, clusters: { prod: {} } } });
const run = (script, folder = 'prod') => plane.script(join(site.folder, folder, `${script}.sh`));
const live = () => `--kubeconfig=${plane.kubeconfig}`;
async function cutOver(...flags) {
  await site.manifests('prod', `--url=${NOWHERE}`, ...flags);
  await run('cut-over');
}
const dropOwnRule = () => rmSync(join(site.folder, 'functions'), { recursive: true, force: true });

beforeAll(async () => {
  [site, plane] = await Promise.all([createSite({ clusters: { prod: {} } }), startControlPlane()]);
  for (const crd of BINDING_CRDS) {
    const spec = { conversion: originalConversion };
    await plane.api(`/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd}`, { spec }, mergePatch);
  }
});

beforeEach(async () => {
  await plane.must(['delete', CONFIGURATIONS, '--all']);
  await plane.must(['create', '-f', '-'], originals());
  rmSync(join(site.folder, 'prod'), { recursive: true, force: true });
  dropOwnRule();
  choose({ suites: ALL });
  before = await state();
});

test('neither the standby nor a half-restored cluster is ever saved as the original, and labels survive', async () => {
  await cutOver(live(), '--retire-v1alpha1');
  await site.manifests('prod', `--url=${STANDBY}`, '--out-dir=standby');
  await run('cut-over', 'standby');
  await cutOver(live(), '--retire-v1alpha1');

  await plane.must(['delete', CONFIGURATIONS, '--all']);
  await plane.must(['create', '-f', '-'], originals());
  await cutOver(live(), '--retire-v1alpha1');
  expect((await state())['M mutating-config'].annotations).toEqual({ 'portcullis.endpoints': NOWHERE });
  await run('roll-back');
  expect(await state()).toEqual(before);
  await run('roll-back');
  expect(await state()).toEqual(before);
});

test('a standby that is a Service is registered, and left again for the usual place or the original', async () => {
  choose({ suites: ALL, standby: { service: { namespace: 'hooks', name: 'standby', port: 8443 } } });
  await cutOver(live());
  const usual = await state();
  await site.manifests('prod', '--standby', '--out-dir=standby');
  await run('cut-over', 'standby');
  expect(
    (await state())[`M ${OCM_MUTATOR}`].webhooks.map(({ clientConfig }) => clientConfig.service.name).sort(),
  ).toEqual(['standby', 'webhook']);
  await run('cut-over');
  expect(await state()).toEqual(usual);
  await run('cut-over', 'standby');
  await run('roll-back');
  expect(await state()).toEqual(before);
});

test('what the settings drop is given back to the original, or deleted', async () => {
  writeFiles(site.folder, ownRule('validate-own'));
  await cutOver(live());
  expect(await state()).toHaveProperty(['V portcullis-custom', 'labels'], { 'portcullis.service': 'portcullis' });

  dropOwnRule();
  choose({ paths: ['/mutate-work'] });
  await cutOver(`--url=${STANDBY}`);
  const { 'M mutating-config': narrowed, ...rest } = await state();
  expect(rest).toEqual({ ...before, 'M mutating-config': undefined });
  expect(Object.fromEntries(narrowed.webhooks.map(({ name, clientConfig }) => [name, clientConfig.url]))).toEqual({
    'work.karmada.io': `${STANDBY}/mutate-work`,
    'autoscaling.karmada.io': 'https://localhost:9/mutate-federatedhpa',
  });
  expect(await get('clusterroles,clusterrolebindings', '--field-selector=metadata.name=portcullis')).toEqual([]);
  await run('roll-back');
  expect(await state()).toEqual(before);
});

test("pruning spares an original that has come back, another service's rules and a configuration made by hand", async () => {
  await cutOver();
  // As Helm does it: over ours, whose label stays.
  const [mutators] = originals();
  const path = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/mutating-config';
  await plane.api(path, { webhooks: mutators.webhooks }, mergePatch);
  const webhooks = [{ ...mutators.webhooks[0], clientConfig: { url: `${NOWHERE}/mutate-work` } }];
  const others = [{ name: 'by-hand' }, { name: 'portcullis-other', labels: { 'portcullis.service': 'other' } }];
  await plane.must(
    ['create', '-f', '-'],
    others.map((metadata) => ({ ...mutators, metadata, webhooks })),
  );

  choose({ suites: ['kubeblocks'] });
  await cutOver();
  const now = await state();
  expect(now['M mutating-config'].webhooks).toEqual(before['M mutating-config'].webhooks);
  expect(Object.keys(now).filter((key) => key[0] !== 'C')).toEqual([
    'M by-hand',
    `M ${OCM_MUTATOR}`,
    'M mutating-config',
    'M portcullis-kubeblocks-mutating-webhook-configuration',
    'M portcullis-other',
    `V ${CAPI_VALIDATORS}`,
    'V portcullis-kubeblocks-validating-webhook-configuration',
  ]);
});

test("a cut-over does not take another service's rights away", async () => {
  await cutOver();
  const label = (service) =>
    plane.must(['label', '--overwrite', 'clusterrole/portcullis', `portcullis.service=${service}`]);
  const rights = () => plane.must(['get', 'clusterrole/portcullis', '-o', 'jsonpath={.rules}']);
  await label('other');
  const theirs = await rights();
  choose({ suites: ['ocm'] });
  await expect(cutOver()).rejects.toThrow('belongs to another service');
  expect(await rights()).toBe(theirs);

  await label('portcullis');
  await cutOver();
  expect(await rights()).not.toBe(theirs);
});

test('the way back leaves entries alone that it never saved, and says so', async () => {
  choose({ suites: ['karmada'] });
  await cutOver(live());
  choose({ suites: ['karmada', 'ocm'] });
  await cutOver();
  await expect(run('roll-back')).rejects.toThrow('Some entries still call Portcullis');
  const now = await state();
  expect(now['M mutating-config']).toEqual(before['M mutating-config']);
  expect(now[`M ${OCM_MUTATOR}`].webhooks).toHaveLength(2);
});

describe('a cluster that version 0.1.0 cut over', () => {
  beforeEach(async () => {
    cpSync(RELEASED_FOLDER, join(site.folder, 'prod'), { recursive: true });
    await run('cut-over');
    choose({ suites: ['karmada'] });
  });
  // That version's `kubectl apply` left an annotation, and merged its entries into the original's.
  const withoutAnnotations = (found) => Object.entries(found).map(([key, { annotations, ...rest }]) => [key, rest]);

  test('is pruned, and rolled back from the snapshot of that time', async () => {
    expect(Object.keys(await state())).toContain('V portcullis-custom');
    await cutOver(live(), '--retire-v1alpha1');
    const now = await state();
    expect(Object.keys(now).filter((key) => key.includes('portcullis'))).toEqual([]);
    expect(now[`V ${CAPI_VALIDATORS}`]).toEqual(before[`V ${CAPI_VALIDATORS}`]);
    await run('roll-back');
    expect(withoutAnnotations(await state())).toEqual(withoutAnnotations(before));
  });

  test('is known for one at an endpoint that nothing records, and gets no way back that leads there', async () => {
    await site.manifests('prod', `--url=${STANDBY}`, live(), '--out-dir=anew');
    expect(() => readFileSync(join(site.folder, 'anew/roll-back.sh'))).toThrow('ENOENT');
    await site.manifests('prod', `--url=${STANDBY}`, live());
    await run('roll-back');
    expect(withoutAnnotations(await state())).toEqual(withoutAnnotations(before));
  });
});

describe('the cut-over stops', () => {
  async function expectStop(said) {
    await expect(site.manifests('prod', live())).rejects.toThrow(said);
    await expect(cutOver()).rejects.toThrow(new RegExp(`Nothing was changed: .*${said}`));
    expect(await state()).toEqual(before);
    expect((await site.doctor(plane, '--preflight')).failed).toContainEqual(expect.stringContaining(said));
  }

  const QUOTAS = '/apis/policy.karmada.io/v1alpha1/namespaces/default/federatedresourcequotas';
  const BINDINGS = '/apis/work.karmada.io/v1alpha2/namespaces/default/resourcebindings';
  const used = { overallUsed: { cpu: '1' } };
  async function store(collection, kind, { spec = {}, status = {} }) {
    const apiVersion = collection.split('/').slice(2, 4).join('/');
    await plane.api(collection, { apiVersion, kind, metadata: { name: 'witness' }, spec });
    expect((await plane.api(`${collection}/witness/status`, { status }, mergePatch)).status).toBe(200);
    return () => plane.api(`${collection}/witness`, undefined, { method: 'DELETE' });
  }

  test.each([
    ['a quota with usage', QUOTAS, 'FederatedResourceQuota', { status: used }, 'FederatedQuotaEnforcement'],
    [
      'a binding that a quota holds back',
      BINDINGS,
      'ResourceBinding',
      { status: { conditions: [{ reason: 'Other' }, { reason: 'QuotaExceeded' }] } },
      'FederatedQuotaEnforcement',
    ],
    [
      'a binding with components',
      BINDINGS,
      'ResourceBinding',
      { spec: { components: [{ name: 'a' }] } },
      'MultiplePodTemplatesScheduling',
    ],
  ])('for %s, until its gate is stated', async (_, collection, kind, content, gate) => {
    const remove = await store(collection, kind, content);
    try {
      await expectStop(gate);
      choose({ suites: ['karmada'], featureGates: { [gate]: false } });
      await site.manifests('prod', live());
    } finally {
      await remove();
    }
  });

  test('not for the usage of static assignments, which needs no gate', async () => {
    const spec = { staticAssignments: [{ clusterName: 'a' }] };
    const remove = await store(QUOTAS, 'FederatedResourceQuota', { spec, status: used });
    await site.manifests('prod', live());
    await cutOver();
    await remove();
    expect(await state()).not.toEqual(before);
  });

  test("while OCM's operator runs", async () => {
    await plane.must(['create', 'deployment', 'cluster-manager', '--image=none', '--replicas=3']);
    await expectStop('cluster-manager is running');
    await plane.must(['scale', 'deployment', 'cluster-manager', '--replicas=0']);
    await cutOver(live());
    expect(await state()).not.toEqual(before);
  });
});

test('uninstalling waits for the way back, and then leaves only the namespace, with what others keep in it', async () => {
  writeFiles(site.folder, ownRule('validate-own'));
  await cutOver(live());
  await expect(run('uninstall')).rejects.toThrow('First run roll-back.sh');
  await run('roll-back');
  await site.manifests('prod', `--url=${NOWHERE}`, '--shadow');
  await run('shadow');
  await run('uninstall');
  expect(await state()).toEqual(before);
  const kinds = 'clusterroles,clusterrolebindings,secrets,serviceaccounts,namespaces';
  expect(await get(kinds, '-A', '-l', 'portcullis.service')).toMatchObject([
    { kind: 'Namespace', status: { phase: 'Active' } },
  ]);
});
