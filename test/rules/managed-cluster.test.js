import { expect, test } from 'vitest';
import { offlineCluster, unreachableCluster } from '../../shared/review/cluster.ts';
import { edited } from '../support/objects.ts';
import { judge, mutations, objectOf, verdicts } from '../support/webhooks.ts';

const SET = 'metadata.labels[cluster.open-cluster-management.io/clusterset]';
const TIME = 'spec.taints[0].timeAdded';
const THEN = '2020-01-01T00:00:00Z';

mutations('managedclustermutators', [
  ['a lease of 0 becomes 60', { 'spec.leaseDurationSeconds': 0 }, { 'spec.leaseDurationSeconds': 60 }],
  ['a missing spec is added for it', { spec: undefined }, { spec: { leaseDurationSeconds: 60 } }],
  ['a negative lease stays', { 'spec.leaseDurationSeconds': -1 }, {}],
  [
    'another resource passes unread',
    { spec: 7 },
    {},
    { request: { resource: { group: 'cluster.open-cluster-management.io', resource: 'managedclustersets' } } },
  ],
]);

const stored = edited(objectOf('mutate-managedcluster'), { [SET]: 'edge', [TIME]: THEN });
const twins = edited(stored, { 'spec.taints[1]': { ...stored.spec.taints[0], value: 'second' } });

test.each([
  ['on create, whatever it says', stored, undefined],
  ['when it is new', edited(stored, { [TIME]: undefined }), edited(stored, { 'spec.taints': [] })],
  ['when it changed', edited(stored, { [TIME]: '0001-01-01T01:00:00+01:00', 'spec.taints[0].value': 'yes' }), stored],
])('a taint is stamped with the time %s', async (_, object, old) => {
  const before = Math.floor(Date.now() / 1000) * 1000;
  const { timeAdded } = (await judge('mutate-managedcluster', object, { old })).object.spec.taints[0];
  expect(timeAdded).toMatch(/^[\d-]{10}T[\d:]{8}Z$/);
  expect(Date.parse(timeAdded)).toBeGreaterThanOrEqual(before);
});

mutations(
  'mutate-managedcluster',
  [
    ['the same instant keeps its spelling', { [TIME]: '2020-01-01T02:00:00.000+02:00' }, {}],
    ['stored taints that share a key pass', { spec: twins.spec }, {}, { old: twins }],
    ['a cluster joins the default set', { [SET]: '' }, { [SET]: 'default' }],
    [
      'wrapped base64 is unwrapped',
      { 'spec.managedClusterClientConfigs[0].caBundle': 'YWJj\r\nZGVm\n' },
      { 'spec.managedClusterClientConfigs[0].caBundle': 'YWJjZGVm' },
    ],
  ],
  { base: stored, old: stored },
);

verdicts(
  'mutate-managedcluster',
  [
    [
      'an unchanged taint keeps its time',
      { [TIME]: '2020-01-01T00:00:00.000000001Z' },
      { old: {}, faults: [TIME], says: 'example.com/gpu' },
    ],
    ['a changed one brings none', { 'spec.taints[0].effect': 'PreferNoSelect' }, { old: {}, faults: [TIME] }],
  ],
  { base: stored, code: 400 },
);

const URL_PATH = 'spec.managedClusterClientConfigs[0].url';
const denying = (...names) => ({
  ...offlineCluster(),
  allows: async (user, { name }) => user.username === 'admin' && !names.includes(name),
});
const terminating = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'east' }, status: { phase: 'Terminating' } },
];

verdicts('validate-managedcluster', [
  ['the example is admitted', { [URL_PATH]: 'https://me:pw@[::1]:6443/a?b#c' }, []],
  [
    'the name and each URL are checked',
    { 'metadata.name': 'a.b', [URL_PATH]: 'http://east' },
    { faults: ['metadata.name', URL_PATH], code: 400, says: 'http://east' },
  ],
  [
    'without a client config a bad name only warns',
    { 'metadata.name': 'a.b', 'spec.managedClusterClientConfigs': [] },
    { warns: ['metadata.name'] },
  ],
  ['a URL without a host warns', { [URL_PATH]: 'https:east' }, { warns: [URL_PATH] }],
  [
    'accepting takes a right',
    {},
    {
      cluster: denying('east'),
      faults: ['spec.hubAcceptsClient'],
      says: '"admin" lacks the right to update managedclusters/accept on "east"',
    },
  ],
  ['staying accepted takes none', {}, { cluster: denying('east'), old: {} }],
  ['nor is a cluster accepted into a dying namespace', {}, { cluster: terminating, faults: ['spec.hubAcceptsClient'] }],
  [
    'moving takes the right to the new set',
    { [SET]: 'b' },
    { cluster: denying('b'), old: { [SET]: 'a' }, faults: [SET], says: 'managedclustersets/join on "b"' },
  ],
  ['and to the old one', { [SET]: 'b' }, { cluster: denying('a'), old: { [SET]: 'a' }, faults: [SET], says: 'on "a"' }],
  [
    'every missing right is named',
    { [SET]: 'b' },
    {
      cluster: denying('east', 'a', 'b'),
      old: { [SET]: 'a', 'spec.hubAcceptsClient': false },
      faults: ['spec.hubAcceptsClient', SET],
      says: 'join on "b"',
    },
  ],
  [
    'and so is one beside a bad URL, which decides the code',
    { [URL_PATH]: 'http://east' },
    { cluster: denying('east'), faults: [URL_PATH, 'spec.hubAcceptsClient'], code: 400 },
  ],
  [
    'a failed call refuses, says why, and is the last',
    { [SET]: 'b' },
    { cluster: unreachableCluster('it is down'), faults: ['spec.hubAcceptsClient'], says: 'it is down' },
  ],
  [
    'so does a cluster with no kubeconfig',
    {},
    { settings: { kubeconfig: 'none' }, faults: ['spec.hubAcceptsClient'], says: 'no kubeconfig' },
  ],
]);
