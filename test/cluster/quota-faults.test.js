// What can befall a write between its review and its storage, on a real apiserver.
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { ClusterError } from '../../shared/review/cluster.ts';
import { listen, until } from '../support/processes.ts';
import { BINDING, createQuotaSite, QUOTA, serveInProcess } from '../support/quota-site.ts';
import { collectionOf, manifestOf, mergePatch, untilInForce } from '../support/site.ts';

let plane;
let gateway;
/** Each call that Portcullis has made, as its method and the kind. */
const calls = [];
/** By namespace: the other webhook's verdict, and what happens before each of Portcullis's calls. */
const otherVerdict = {};
const beforeCall = {};

/** An instance of its own for each request. Once a call has thrown, it is dead, and makes no other. */
function instance(cluster) {
  let death;
  const watched = Object.entries(cluster).filter(([, member]) => typeof member === 'function');
  return Object.fromEntries(
    watched.map(([method, call]) => [
      method,
      async (resource, ...args) => {
        try {
          if (death) throw death;
          await beforeCall[args[0]?.metadata?.namespace]?.(method, args[0].metadata.name);
        } catch (error) {
          death = error;
          throw error;
        }
        calls.push(`${method} ${resource.kind}`);
        return call(resource, ...args);
      },
    ]),
  );
}

async function registerOtherWebhook(tls) {
  const server = createServer({ cert: tls.cert, key: tls.key }, async (incoming, outgoing) => {
    const { apiVersion, kind, request } = await json(incoming);
    const allowed = (await otherVerdict[request.namespace]?.(request)) ?? true;
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed } }));
  });
  await plane.must(['create', '-f', '-'], {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'other' },
    webhooks: [
      {
        name: 'other.example.com',
        clientConfig: { url: `https://127.0.0.1:${await listen(server)}`, caBundle: btoa(tls.ca[0]) },
        rules: [
          {
            apiGroups: ['work.karmada.io'],
            apiVersions: ['*'],
            resources: ['resourcebindings'],
            operations: ['CREATE', 'UPDATE'],
          },
        ],
        sideEffects: 'None',
        timeoutSeconds: 30,
        admissionReviewVersions: ['v1'],
      },
    ],
  });
  otherVerdict.default = () => false;
  await until(async () =>
    (await plane.api(`${collectionOf(BINDING)}?dryRun=All`, manifestOf(BINDING))).text.includes('other.example.com'),
  );
}

beforeAll(async () => {
  const made = await createQuotaSite(30);
  plane = made.plane;
  gateway = await serveInProcess(made.site, instance);
  await untilInForce(plane);
  await registerOtherWebhook(gateway.tls);
});

/** A namespace with a quota for each limit: q0, q1 and so on. A replica requests one of the resource. */
async function namespaceOf(name, limits, resource = 'cpu') {
  const [quotas, bindings] = [collectionOf(QUOTA, name), collectionOf(BINDING, name)];
  await plane.api('/api/v1/namespaces', { metadata: { name } });
  for (const [index, limit] of limits.entries()) {
    await plane.api(
      quotas,
      manifestOf(QUOTA, { metadata: { name: `q${index}` }, spec: { overall: { [resource]: limit } } }),
    );
  }
  const spec = (replicas, each = '1') => ({
    clusters: [{ name: 'east', replicas }],
    replicaRequirements: { resourceRequest: { [resource]: each } },
  });
  const outcome = ({ status, json }) =>
    status < 300 ? 'stored' : json.reason === 'QuotaExceeded' ? 'exceeded' : json.message;
  const reviews = () => gateway.lines.filter((line) => line.namespace === name && line.path === `/${BINDING}`).length;
  calls.length = 0;
  return {
    bindings,
    reviews,
    create: (binding, ...size) =>
      plane.api(bindings, manifestOf(BINDING, { metadata: { name: binding }, spec: spec(...size) })).then(outcome),
    scale: (binding, ...size) => plane.api(`${bindings}/${binding}`, { spec: spec(...size) }, mergePatch).then(outcome),
    delete: (binding) => plane.api(`${bindings}/${binding}`, undefined, { method: 'DELETE' }),
    used: async () =>
      (await plane.api(quotas)).json.items.map(({ status }) => Number(status?.overallUsed?.[resource] ?? 0)),
    /** Writes the usage whatever it has been, as Karmada does. */
    recount: (used, quota = 'q0') =>
      plane.api(
        `${quotas}/${quota}/status?fieldManager=karmada`,
        { status: { overallUsed: { [resource]: `${used}` } } },
        mergePatch,
      ),
  };
}

const REFUSED_BY_OTHER = expect.stringContaining('other.example.com');

test('a scale-down that the apiserver retries is released once, and its room is usable at once', async () => {
  const space = await namespaceOf('retries', [100]);
  await space.create('big', 100);
  // A write of the status during two reviews in three makes the apiserver begin again.
  let attempts = 0;
  otherVerdict.retries = async () => {
    if (++attempts % 3 > 0) await plane.api(`${space.bindings}/big/status`, { status: { attempts } }, mergePatch);
  };
  for (let replicas = 99; replicas >= 80; replicas--) expect(await space.scale('big', replicas)).toBe('stored');
  delete otherVerdict.retries;
  expect(space.reviews()).toBeGreaterThan(60);
  expect(await space.used()).toEqual([80]);
  expect([await space.create('over', 21), await space.create('rest', 20)]).toEqual(['exceeded', 'stored']);
  expect(calls).not.toContain('list ResourceBinding');
});

test('a scale-down that another webhook refuses frees nothing', async () => {
  const space = await namespaceOf('refusals', [10]);
  await space.create('big', 10);
  otherVerdict.refusals = () => false;
  for (let tries = 0; tries < 5; tries++) expect(await space.scale('big', 8)).toEqual(REFUSED_BY_OTHER);
  delete otherVerdict.refusals;
  expect(await space.create('small', 1)).toBe('exceeded');

  expect(await space.scale('big', 8)).toBe('stored');
  expect([await space.create('over', 3), await space.create('rest', 2)]).toEqual(['exceeded', 'stored']);
  expect(await space.used()).toEqual([10]);
});

test('a CREATE that is sent again, refused or not, is charged once', async () => {
  const space = await namespaceOf('creates', [10]);
  otherVerdict.creates = () => false;
  for (let tries = 0; tries < 3; tries++) expect(await space.create('one', 4)).toEqual(REFUSED_BY_OTHER);
  delete otherVerdict.creates;
  expect(await space.create('one', 4)).toBe('stored');
  expect(await space.create('one', 4)).toContain('already exists');
  expect(await space.used()).toEqual([4]);
});

test.each(['before', 'after'])('a charge that a recount has erased still counts %s it is stored', async (when) => {
  const name = `erased-${when}`;
  const space = await namespaceOf(name, [10]);
  await space.create('first', 2);
  let rival;
  otherVerdict[name] = async (request) => {
    if (request.name !== 'slow') return;
    await until(async () => (await space.used())[0] === 8);
    await space.recount(2);
    if (when === 'before') rival = await space.create('rival', 6);
  };
  expect(await space.create('slow', 6)).toBe('stored');
  expect(rival ?? (await space.create('rival', 6))).toBe('exceeded');
  expect(await space.used()).toEqual([8]);
});

test('a charge that a recount has erased is not taken back as well', async () => {
  const space = await namespaceOf('take-back', [20, 10]);
  await space.create('first', 6);
  beforeCall['take-back'] = async (method, quota) => {
    if (method !== 'updateStatus' || quota !== 'q1') return;
    delete beforeCall['take-back'];
    await until(async () => (await space.used())[0] === 10);
    await space.recount(6);
    await space.recount(9, 'q1');
  };
  expect(await space.create('second', 4)).toBe('exceeded');
  expect(await space.used()).toEqual([6, 9]);
});

test('a process that dies between two releases frees nothing, and the retry releases each once', async () => {
  const space = await namespaceOf('killed', [10, 20]);
  await space.create('big', 10);
  beforeCall.killed = async (method, quota) => {
    if (method !== 'updateStatus' || quota !== 'q1') return;
    await until(async () => (await space.used())[0] === 4);
    throw new ClusterError('killed');
  };
  expect(await space.scale('big', 4)).toContain('killed');
  delete beforeCall.killed;
  expect(await space.create('small', 1)).toBe('exceeded');

  expect(await space.scale('big', 4)).toBe('stored');
  expect(await space.used()).toEqual([4, 4]);
  expect(await space.create('rest', 6)).toBe('stored');
});

test('a fraction that rounds to the same amount releases nothing', async () => {
  const space = await namespaceOf('fractions', [2], 'example.com/gpu');
  await space.create('one', 1, '1.6');
  for (const each of ['1.5', '1.4']) {
    expect(await space.scale('one', 1, each)).toBe('stored');
    expect(await space.used()).toEqual([2]);
  }
});

test('the room of a binding that has come and gone is usable as soon as Karmada has recounted', async () => {
  const space = await namespaceOf('deleted', [5]);
  await space.create('brief', 5);
  await space.delete('brief');
  await space.recount(0);
  expect(await space.create('next', 5)).toBe('stored');
  expect(calls).not.toContain('list ResourceBinding');
});

test('with the rights of an earlier release, a booking fails and says what to do', async () => {
  const space = await namespaceOf('rights', [5]);
  const rules = [
    { apiGroups: ['policy.karmada.io'], resources: ['federatedresourcequotas'], verbs: ['list'] },
    { apiGroups: ['policy.karmada.io'], resources: ['federatedresourcequotas/status'], verbs: ['update'] },
  ];
  await plane.api('/apis/rbac.authorization.k8s.io/v1/clusterroles/portcullis', { rules }, mergePatch);
  const asAccount = ['--as=system:serviceaccount:portcullis-system:portcullis'];
  await until(
    async () => (await plane.kubectl(['auth', 'can-i', 'list', 'resourcebindings', ...asAccount])).code !== 0,
  );
  expect(await space.create('one', 1)).toMatch(/403.*must .*list and watch resourcebindings.*portcullis manifests/);
  expect(await space.used()).toEqual([0]);
});
