import { edited } from '../support/objects.ts';
import { mutations, objectOf, verdicts } from '../support/webhooks.ts';

const C = 'spec.componentDefs[0]';
const TIMEOUT = `${C}.probes.roleProbeTimeoutAfterPodsReady`;
const SCALING = `${C}.horizontalScalePolicy.type`;
const K = `${C}.podSpec.containers[0]`;

mutations(
  'mutate-clusterdefinition',
  [
    ['a settled definition gets no patch', {}, {}],
    ['a role probe gets a minute', { [TIMEOUT]: 0 }, { [TIMEOUT]: 60 }],
    ['without one the timeout goes', { [`${C}.probes.roleProbe`]: undefined }, { [TIMEOUT]: undefined }],
    ['Snapshot becomes CloneVolume', { [SCALING]: 'Snapshot' }, { [SCALING]: 'CloneVolume' }],
    ['but only beside probes', { [SCALING]: 'Snapshot', [`${C}.probes`]: undefined }, {}],
    ['accounts get a password config', { [`${C}.systemAccounts`]: {} }, { [`${C}.systemAccounts.passwordConfig`]: {} }],
    [
      "zeros make way for the CRD's defaults",
      { [`${C}.probes.roleProbe.periodSeconds`]: 0, [`${K}.ports`]: [{ protocol: '' }] },
      { [`${C}.probes.roleProbe`]: {}, [`${K}.ports`]: [{}] },
    ],
    [
      'a loose quantity is respelled',
      { [`${K}.resources.limits`]: { cpu: 0.1, memory: '1024Mi' } },
      { [`${K}.resources.limits.cpu`]: '100m' },
    ],
  ],
  { base: edited(objectOf('mutate-clusterdefinition'), { [TIMEOUT]: 30 }) },
);

const R = `${C}.componentDefRef[0]`;
const E = `${R}.componentRefEnv[0]`;
const P = `${C}.systemAccounts.accounts[0].provisionPolicy`;
const refer = (componentDefName, variable) => ({ [R]: { componentDefName, componentRefEnv: [variable] } });
const consensus = (consensusSpec) => ({ [`${C}.workloadType`]: 'Consensus', [`${C}.consensusSpec`]: consensusSpec });
const mounts = (...paths) => ({ [`${K}.volumeMounts`]: paths.map((mountPath) => ({ mountPath })) });

verdicts(
  'validate-clusterdefinition',
  [
    ['the example is admitted', {}, []],
    ['a literal value needs no target', refer('absent', { value: 'a' }), []],
    ['a variable has one source', refer('cache', {}), [`${E}.value`]],
    [
      'a FieldRef has a target and a path',
      refer('absent', { valueFrom: { type: 'FieldRef' } }),
      [`${R}.componentDefName`, `${E}.valueFrom.fieldPath`],
    ],
    [
      'a stateless target has no headless service',
      {
        ...refer('cache', { valueFrom: { type: 'HeadlessServiceRef', fieldPath: 'a' } }),
        [`${C}.workloadType`]: 'Stateless',
      },
      [`${E}.valueFrom`, `${E}.valueFrom.fieldPath`],
    ],
    [
      'a repeated volume hides no other fault of its component',
      {
        [`${C}.configSpecs`]: [
          { volumeName: 'a', templateRef: 'a' },
          { volumeName: 'a', templateRef: 'a' },
          { volumeName: 'a', templateRef: 'b' },
        ],
        [P]: { type: 'ReferToExisting', statements: {} },
        ...consensus({}),
      },
      [
        `${C}.configSpecs[1].volumeName`,
        `${C}.configSpecs[1].templateRef`,
        `${C}.configSpecs[2].volumeName`,
        `${P}.statements`,
        `${P}.secretRef`,
        `${C}.consensusSpec.leader.name`,
      ],
    ],
    ['an account by statement has statements', { [P]: { type: 'CreateByStmt' } }, [`${P}.statements`]],
    ['which update or delete', { [P]: { statements: { creation: 'a' } } }, [`${P}.statements`]],
    ['an existing account has a secret', { [P]: { type: 'ReferToExisting' } }, [`${P}.secretRef`]],
    [
      'a password has room for its digits',
      { [`${C}.systemAccounts.passwordConfig`]: { length: 8, numDigits: 5, numSymbols: 4 } },
      [`${C}.systemAccounts.passwordConfig`],
    ],
    [
      'consensus has one named leader and no ties',
      consensus({ leader: { replicas: 2 }, followers: [{ replicas: 1 }] }),
      ['leader.name', 'leader.replicas', 'followers'].map((key) => `${C}.consensusSpec.${key}`),
    ],
    ['an rsmSpec will do instead', { ...consensus(undefined), [`${C}.rsmSpec`]: {} }, []],
    ['a log lies on a mount, by plain prefix', mounts('/a', '/data/l', '/data/la', '/data/log/b', '/z'), []],
    ['and not beside one', mounts('/data/a', '/data/log/f'), [`${C}.logConfigs[0].filePathPattern`]],
    ['no pod spec means no mounts', { [`${C}.podSpec`]: undefined }, [`${C}.logConfigs[0].filePathPattern`]],
    [
      'a port that Go cannot read is a 400',
      { [`${K}.ports`]: [{ containerPort: 2 ** 31 }] },
      { faults: [`${K}.ports[0].containerPort`], code: 400 },
    ],
    [
      'and so is such a quantity',
      { [`${K}.resources.requests.cpu`]: '1e1.5' },
      { faults: [`${K}.resources.requests[cpu]`], code: 400 },
    ],
  ],
  { code: 422 },
);
