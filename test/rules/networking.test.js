import { expect, test } from 'vitest';
import { edited } from '../support/objects.ts';
import { judge, mutations, objectOf, UUID, verdicts } from '../support/webhooks.ts';

const PATH = 'spec.rules[0].http.paths[0]';
const B = `${PATH}.backend`;
const stored = { 'metadata.resourceVersion': '4' };
const badStatus = { 'status.loadBalancer.ingress': [{ hostname: 'Not_A_Name' }] };

verdicts('validate-multiclusteringress', [
  ['the example is admitted', {}, []],
  ['it needs a rule or a default backend', { spec: {} }, ['spec']],
  ['a host is no address', { 'spec.rules[0].host': '192.000.002.001' }, ['spec.rules[0].host']],
  [
    'a wildcard stands first',
    { 'spec.rules[0].host': '*.example.com', 'spec.tls': [{ hosts: ['a.*.com', '192.0.2.1'], secretName: 'A' }] },
    ['spec.tls[0].hosts[0]', 'spec.tls[0].secretName'],
  ],
  ['http has paths', { 'spec.rules[0].http': {} }, ['spec.rules[0].http.paths']],
  ['a path has a known type', { [`${PATH}.pathType`]: 'Regex', [`${PATH}.path`]: 'x' }, [`${PATH}.pathType`]],
  ...['a', '/a//b', '/a/../b', '/a/.', '/a%2Fb'].map((path) => [
    `${path} is no prefix`,
    { [`${PATH}.path`]: path },
    [`${PATH}.path`],
  ]),
  [
    'an implementation may do as it likes',
    { [`${PATH}.pathType`]: 'ImplementationSpecific', [`${PATH}.path`]: '/a//b' },
    [],
  ],
  [
    'a missing type hides no fault of the backend',
    { [`${PATH}.pathType`]: undefined, [B]: {} },
    [`${PATH}.pathType`, B],
  ],
  ['a backend is of one sort', { [`${B}.resource`]: {} }, [B]],
  [
    'a service has a name and one port',
    { [`${B}.service`]: { name: '1st', port: { name: 'a', number: 1 } } },
    [`${B}.service.name`, `${B}.service.port`],
  ],
  ['a port has a name or a number', { [`${B}.service.port`]: {} }, [`${B}.service.port`]],
  ['a port may go by its name', { [`${B}.service.port`]: { name: 'http' } }, []],
  ['which is a valid one', { [`${B}.service.port`]: { name: 'HTTP' } }, [`${B}.service.port.name`]],
  ['a port is in range', { [`${B}.service.port.number`]: 65_536 }, [`${B}.service.port.number`]],
  [
    'a resource has a kind and a name',
    { [B]: { resource: { apiGroup: '', name: 'a/b' } } },
    ['apiGroup', 'kind', 'name'].map((key) => `${B}.resource.${key}`),
  ],
  ['a class is never empty', { 'spec.ingressClassName': '' }, ['spec.ingressClassName']],
  [
    'the status counts on update',
    { ...stored, 'status.loadBalancer.ingress': [{ ip: 'fe80::1%eth0', hostname: '::1' }] },
    { old: stored, faults: ['ip', 'hostname'].map((key) => `status.loadBalancer.ingress[0].${key}`) },
  ],
  [
    'a status may hold addresses and names',
    { ...stored, 'status.loadBalancer.ingress': [{ ip: '192.0.2.1' }, { hostname: 'lb.example.com' }] },
    { old: stored },
  ],
  [
    'a bad status that was stored already only warns',
    { ...stored, ...badStatus },
    { old: { ...stored, ...badStatus }, warns: ['status.loadBalancer.ingress[0].hostname'] },
  ],
  [
    'metadata is checked',
    {
      'metadata.finalizers': ['orphan', 'foregroundDeletion'],
      'metadata.ownerReferences': [{ apiVersion: 'v1', kind: 'Pod', name: 'a' }],
    },
    ['metadata.finalizers', 'metadata.ownerReferences[0].uid'],
  ],
  [
    'and so is its update',
    { 'metadata.uid': 'b', 'metadata.finalizers': ['late'] },
    {
      old: { 'metadata.uid': 'a', 'metadata.deletionTimestamp': '2030-01-01T00:00:00Z' },
      faults: ['uid', 'deletionTimestamp', 'resourceVersion', 'finalizers[0]'].map((key) => `metadata.${key}`),
    },
  ],
]);

const LABEL = 'multiclusterservice.karmada.io/permanent-id';
const ID = `metadata.labels[${LABEL}]`;
const service = objectOf('mutate-multiclusterservice');

test('a new MultiClusterService gets an id', async () => {
  expect((await judge('mutate-multiclusterservice', service)).object.metadata.labels).toEqual({ [LABEL]: UUID });
});

mutations('mutate-multiclusterservice', [
  ['an id stays', { [ID]: 'mine' }, {}],
  ['an update that drops the id gets it back', {}, { [ID]: 'former' }, { old: edited(service, { [ID]: 'former' }) }],
  ['an old object that is no object is passed over', { [ID]: 'mine' }, {}, { old: 'text' }],
  [
    'a bare dash becomes a name',
    { [ID]: 'mine', 'spec.range.clusterNames': [null] },
    { 'spec.range.clusterNames': [''] },
  ],
]);

verdicts('validate-multiclusterservice', [
  ['the example is admitted', {}, []],
  ['its name starts with a letter', { 'metadata.name': '1st', 'metadata.generateName': '9-' }, ['metadata.name']],
  [
    'ports have distinct names and are in range',
    { 'spec.ports': [{ name: 'a', port: 0 }, { name: 'a', port: 1 }, { port: 1 }, { port: 1 }] },
    ['spec.ports[0].port', 'spec.ports[1].name'],
  ],
  ['it has one known type', { 'spec.types': ['CrossCluster', 'NodePort'] }, ['spec.types', 'spec.types[1]']],
  ['no type warns', { 'spec.types': [] }, { warns: ['spec.types'] }],
  ['clusters have valid names', { 'spec.consumerClusters': [{ name: 'West' }] }, ['spec.consumerClusters[0].name']],
  ['the types cannot change', { ...stored, 'spec.types': ['LoadBalancer'] }, { old: stored, faults: ['spec.types'] }],
  ['a changed id warns', { ...stored, [ID]: 'b' }, { old: { [ID]: 'a' }, warns: [ID] }],
]);
