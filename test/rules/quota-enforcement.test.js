import { describe, expect, test } from 'vitest';
import { ClusterError } from '../../shared/review/cluster.ts';
import { edited } from '../support/objects.js';
import { judge, objectOf } from '../support/webhooks.js';

const NAME = 'validate-resourcebinding';
const settings = { featureGates: { FederatedQuotaEnforcement: true, MultiplePodTemplatesScheduling: true } };

const binding = (resourceRequest, replicas = 1, changes = {}) =>
  edited(objectOf(NAME), {
    'spec.replicaRequirements': { resourceRequest },
    'spec.clusters': [{ name: 'east', replicas }],
    ...changes,
  });

/** Quotas by name, each as its limits and its usage. `beforeWrite` may throw, or change what is stored. */
function books(quotas, beforeWrite = () => {}) {
  const stored = Object.entries(quotas).map(([name, [overall, overallUsed]]) => ({
    metadata: { name, namespace: 'default', resourceVersion: 1 },
    spec: { overall },
    status: { overall, overallUsed },
  }));
  const find = (name) => stored.find(({ metadata }) => metadata.name === name);
  const state = {
    reads: 0,
    writes: 0,
    used: () => stored.map(({ status }) => status.overallUsed),
    set(name, overallUsed) {
      find(name).status = { ...find(name).status, overallUsed };
      find(name).metadata.resourceVersion++;
    },
    async list() {
      state.reads++;
      return structuredClone(stored);
    },
    async updateStatus(_, { metadata, spec, status }) {
      beforeWrite(++state.writes, state);
      if (metadata.resourceVersion !== find(metadata.name).metadata.resourceVersion) return false;
      expect(status.overall).toEqual(spec.overall);
      state.set(metadata.name, status.overallUsed);
      return true;
    },
  };
  return state;
}

const EXCEEDED = { code: 403, reason: 'QuotaExceeded' };
const component = (name, replicas, cpu) => ({ name, replicas, replicaRequirements: { resourceRequest: { cpu } } });
const v1alpha1 = {
  apiVersion: 'work.karmada.io/v1alpha1',
  'spec.replicaRequirements': undefined,
  'spec.resource.resourcePerReplicas': { cpu: '1' },
};

test.each([
  [
    'usage is requests times replicas, for the limited names',
    [{ cpu: '2' }],
    binding({ cpu: '500m', memory: '1Gi' }, 3),
    undefined,
    { cpu: '1500m' },
  ],
  [
    'the limit itself is fine',
    [{ memory: '3Gi' }, { memory: '1536Mi' }],
    binding({ memory: '1.5Gi' }),
    undefined,
    { memory: '3Gi' },
  ],
  [
    'components run whole in each cluster',
    [{ cpu: '1k' }],
    binding({ cpu: '9' }, 1, {
      'spec.components': [component('a', 2, '200'), component('b', 1, '100')],
      'spec.clusters[1]': {},
    }),
    undefined,
    { cpu: '1k' },
  ],
  ['a v1alpha1 binding counts too', [{ cpu: '9' }], binding({}, 2, v1alpha1), undefined, { cpu: '2' }],
  [
    'an update books the difference',
    [{ cpu: '9' }, { cpu: '4' }],
    binding({ cpu: '1' }, 5),
    binding({ cpu: '1' }, 3),
    { cpu: '6' },
  ],
  [
    'a refund rounds as its charge did',
    [{ 'a.io/gpu': '9' }, { 'a.io/gpu': '2' }],
    binding({ 'a.io/gpu': '1.5' }, 0),
    binding({ 'a.io/gpu': '1.5' }),
    undefined,
  ],
  [
    'a namespace over its limit may shrink',
    [{ cpu: '1' }, { cpu: '9' }],
    binding({ cpu: '1' }, 2),
    binding({ cpu: '1' }, 3),
    { cpu: '8' },
  ],
  [
    'one amount may rise as another falls',
    [
      { cpu: '9', memory: '1Gi' },
      { cpu: '1', memory: '2Gi' },
    ],
    binding({ cpu: '2', memory: '1Gi' }),
    binding({ cpu: '1', memory: '2Gi' }),
    { cpu: '2', memory: '1Gi' },
  ],
])('%s', async (_, quota, object, old, usage) => {
  const cluster = books({ q: quota });
  expect(await judge(NAME, object, { old, settings, cluster })).toMatchObject({ allowed: true, warnings: [] });
  expect(cluster.used()).toEqual([usage]);
});

test.each([
  [
    'a sum over the limit',
    { q: [{ cpu: '2' }, { cpu: '1' }] },
    binding({ cpu: '1001m' }),
    { ...EXCEEDED, message: expect.stringMatching(/cpu would come to 2001m.*default\/q allows 2/) },
  ],
  [
    'another resource that is over already',
    { q: [{ cpu: '2', pods: '1' }, { pods: '2' }] },
    binding({ cpu: '1' }),
    EXCEEDED,
  ],
  ['an amount too large to expand', { q: [{ cpu: '1e1001' }] }, binding({ cpu: '1e2000' }), EXCEEDED],
  ['a sum past 64 bits', { q: [{ memory: '1Ei' }] }, binding({ memory: '4Ei' }, 4), EXCEEDED],
  ['the second of two quotas', { a: [{ cpu: '9' }], b: [{ cpu: '0' }] }, binding({ cpu: '1' }), EXCEEDED],
  [
    'a bad component name',
    { q: [{ cpu: '9' }] },
    binding({}, 1, { 'spec.components': [component('', 1, '1')] }),
    { code: 403, reason: 'Forbidden' },
  ],
  ['a quota that cannot be read', { q: [{ cpu: '1e1.5' }] }, binding({ cpu: '1' }), { code: 500 }],
])('%s is refused, and nothing is written', async (_, quotas, object, status) => {
  const cluster = books(quotas);
  expect(await judge(NAME, object, { settings, cluster })).toMatchObject({ allowed: false, status });
  expect(cluster.writes).toBe(0);
});

test('a dry run writes nothing, and without a change or the gate nothing is even read', async () => {
  const cluster = books({ q: [{ cpu: '1' }] });
  const object = binding({ cpu: '1' });
  for (const options of [{ settings, request: { dryRun: true } }, { settings, old: object }, {}]) {
    expect((await judge(NAME, object, { cluster, ...options })).allowed).toBe(true);
  }
  expect(cluster).toMatchObject({ reads: 1, writes: 0 });
});

describe('with two quotas', () => {
  const quotas = { a: [{ cpu: '5' }, { cpu: '2' }], b: [{ cpu: '5' }, { cpu: '2' }] };
  const fail = (at, outcomeUnknown) => (write) => {
    if (write === at) throw new ClusterError('the write failed', { outcomeUnknown });
  };
  const grow = (cluster) => judge(NAME, binding({ cpu: '1' }), { settings, cluster });
  const shrink = (cluster) => judge(NAME, binding({ cpu: '1' }, 0), { old: binding({ cpu: '1' }), settings, cluster });

  test('a lost race for the second does not charge the first again', async () => {
    const cluster = books(quotas, (write, state) => write === 2 && state.set('b', { cpu: '3' }));
    expect((await grow(cluster)).allowed).toBe(true);
    expect(cluster.used()).toEqual([{ cpu: '3' }, { cpu: '4' }]);
  });

  test('if the second fills up meanwhile, the first is paid back', async () => {
    const cluster = books(quotas, (write, state) => write === 2 && state.set('b', { cpu: '5' }));
    expect((await grow(cluster)).status).toMatchObject(EXCEEDED);
    expect(cluster.used()).toEqual([{ cpu: '2' }, { cpu: '5' }]);
  });

  test('a charge whose outcome is unknown is kept, and the request refused', async () => {
    const cluster = books(quotas, (write, state) => {
      if (write === 2) state.set('b', { cpu: '3' });
      fail(2, true)(write);
    });
    expect((await grow(cluster)).status).toMatchObject({ code: 500 });
    expect(cluster.used()).toEqual([{ cpu: '2' }, { cpu: '3' }]);
  });

  test('a release that surely failed refuses the request', async () => {
    const cluster = books(quotas, fail(1, false));
    expect((await shrink(cluster)).status).toMatchObject({ code: 500 });
    expect(cluster.used()).toEqual([{ cpu: '2' }, { cpu: '2' }]);
  });

  test.each([
    [1, true],
    [2, false],
  ])(
    'once a release may be on the books the request is admitted, or they would be too low (write %i)',
    async (at, unknown) => {
      expect(await shrink(books(quotas, fail(at, unknown)))).toMatchObject({
        allowed: true,
        warnings: [expect.stringContaining('too high')],
      });
    },
  );
});
