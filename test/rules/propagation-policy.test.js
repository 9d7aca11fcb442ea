import { describe, expect, test } from 'vitest';
import { edited } from '../support/objects.ts';
import { judge, mutations, objectOf, UUID, verdicts } from '../support/webhooks.ts';

const P = 'spec.placement';
const S = `${P}.replicaScheduling`;
const T = `${P}.clusterAffinities[0]`;
const A = 'spec.failover.application';
const ID = 'metadata.labels[propagationpolicy.karmada.io/permanent-id]';
const settled = objectOf('validate-propagationpolicy');

describe.each([
  ['propagationpolicy', 'karmada.io/propagation-policy-controller'],
  ['clusterpropagationpolicy', 'karmada.io/cluster-propagation-policy-controller'],
])('a new %s', (kind, finalizer) => {
  test('gets a fresh id, whatever it claims, and the finalizer after its own', async () => {
    const label = `${kind}.karmada.io/permanent-id`;
    const given = edited(objectOf(`mutate-${kind}`), {
      'metadata.labels': { [label]: 'copied' },
      'metadata.finalizers': ['example.com/keep'],
    });
    const { object } = await judge(`mutate-${kind}`, given);
    expect(object.metadata).toEqual({
      ...given.metadata,
      labels: { [label]: UUID },
      finalizers: ['example.com/keep', finalizer],
    });
  });
});

const toleration = (key, tolerationSeconds) => ({
  key: `cluster.karmada.io/${key}`,
  operator: 'Exists',
  effect: 'NoExecute',
  tolerationSeconds,
});
const tolerant = { settings: { defaultNotReadyTolerationSeconds: 0, defaultUnreachableTolerationSeconds: 2n ** 60n } };

mutations(
  'mutate-propagationpolicy',
  [
    ['a settled policy gets no patch', {}, {}],
    ['a policy without a spec is admitted as it is', { spec: undefined }, {}],
    [
      "a selector gets the request's namespace",
      { 'spec.resourceSelectors[0].namespace': '' },
      { 'spec.resourceSelectors[0].namespace': 'default' },
    ],
    [
      'a null selector counts as an empty one',
      { 'spec.resourceSelectors[0]': null },
      { 'spec.resourceSelectors[0]': { namespace: 'default', apiVersion: '', kind: '' } },
    ],
    [
      'an empty spread constraint spreads by cluster',
      { [`${P}.spreadConstraints`]: [{}] },
      { [`${P}.spreadConstraints[0]`]: { spreadByField: 'cluster', minGroups: 1 } },
    ],
    [
      'a negative minGroups stays',
      { [`${P}.spreadConstraints`]: [{ spreadByLabel: 'rack', spreadByField: '', minGroups: -1 }] },
      { [`${P}.spreadConstraints[0].spreadByField`]: undefined },
    ],
    [
      'a ServiceImport takes its dependencies along',
      {
        'spec.propagateDeps': false,
        'spec.resourceSelectors[0].kind': 'ServiceImport',
        'spec.resourceSelectors[0].apiVersion': 'multicluster.x-k8s.io/v1alpha1',
      },
      { 'spec.propagateDeps': true },
    ],
    [
      'Divided is weighted by default',
      { [`${S}.replicaDivisionPreference`]: '' },
      { [`${S}.replicaDivisionPreference`]: 'Weighted' },
    ],
    [
      'a graceful purge gets ten minutes',
      { [A]: { purgeMode: 'Graciously' } },
      { [`${A}.gracePeriodSeconds`]: 600, [`${A}.decisionConditions`]: {} },
    ],
    [
      'a grace period of 0 stays',
      { [A]: { purgeMode: 'Gracefully', gracePeriodSeconds: 0, decisionConditions: {} } },
      {},
    ],
    [
      "empty strings make way for the CRD's defaults",
      { 'spec.preemption': '', 'spec.schedulerName': '', 'spec.conflictResolution': '' },
      { 'spec.preemption': undefined, 'spec.schedulerName': undefined, 'spec.conflictResolution': undefined },
    ],
    [
      'a bare dash becomes a zero value',
      { [`${P}.clusterAffinity`]: { exclude: [null], labelSelector: { matchExpressions: [null] } } },
      { [`${P}.clusterAffinity`]: { exclude: [''], labelSelector: { matchExpressions: [{ key: '', operator: '' }] } } },
    ],
    [
      'a weight without a target gets an empty one',
      { [`${S}.weightPreference.staticWeightList`]: [{ weight: 2n ** 62n + 1n }] },
      { [`${S}.weightPreference.staticWeightList[0].targetCluster`]: {} },
    ],
    [
      'both tolerations are added when they are set',
      {},
      { [`${P}.clusterTolerations`]: [toleration('not-ready', 0), toleration('unreachable', 2n ** 60n)] },
      tolerant,
    ],
    [
      'an equal toleration is left alone',
      { [`${P}.clusterTolerations`]: [toleration('not-ready', 5)] },
      { [`${P}.clusterTolerations[1]`]: toleration('unreachable', 2n ** 60n) },
      tolerant,
    ],
  ],
  { base: settled, old: settled },
);

const terms = (...list) => ({ [`${P}.clusterAffinity`]: undefined, [`${P}.clusterAffinities`]: list });
const dynamic = { [`${S}.replicaDivisionPreference`]: 'Aggregated' };
const spread = (...list) => ({ [`${P}.spreadConstraints`]: list });
const failover = (application) => ({ 'spec.propagateDeps': true, [A]: application });
const spill = { affinityName: 'main', clusterNames: ['east'], overflowAffinities: [{ affinityName: 'spill' }] };

verdicts('validate-propagationpolicy', [
  ['the example is admitted', {}, []],
  [
    'the id is required, and the spec is checked all the same',
    { [ID]: undefined, 'spec.resourceSelectors[0].namespace': 'other' },
    [ID, 'spec.resourceSelectors[0].namespace'],
  ],
  [
    'a changed scheduler hides no other fault',
    { 'spec.schedulerName': 'mine', [ID]: undefined, ...spread({ minGroups: -1 }) },
    { old: { [ID]: undefined }, faults: ['spec.schedulerName', ID, `${P}.spreadConstraints[0].minGroups`] },
  ],
  ['the id cannot change', { [ID]: 'other' }, { old: {}, faults: [ID] }],
  ['the scheduler cannot change', { 'spec.schedulerName': 'mine' }, { old: {}, faults: ['spec.schedulerName'] }],
  [
    'a selector stays in its namespace',
    { 'spec.resourceSelectors[0].namespace': 'other' },
    { faults: ['spec.resourceSelectors[0].namespace'], says: '"other"' },
  ],
  [
    'preemption needs names',
    { 'spec.preemption': 'Always', 'spec.resourceSelectors[0].name': '' },
    ['spec.resourceSelectors[0].name'],
  ],
  ['one affinity or several, not both', { [`${P}.clusterAffinities`]: [{ affinityName: 'a' }] }, [P]],
  ['an empty list of terms is none', { [`${P}.clusterAffinities`]: [] }, []],
  [
    'a field selector knows three keys and two operators',
    { [`${P}.clusterAffinity.fieldSelector.matchExpressions`]: [{ key: 'rack', operator: 'Exists' }] },
    ['key', 'operator'].map((key) => `${P}.clusterAffinity.fieldSelector.matchExpressions[0].${key}`),
  ],
  [
    'terms have valid and distinct names',
    terms({ affinityName: 'a b' }, { affinityName: 'constructor' }, { affinityName: 'constructor' }),
    [`${T}.affinityName`, `${P}.clusterAffinities[2].affinityName`],
  ],
  ['overflow needs dynamic scheduling', terms(spill), [`${T}.overflowAffinities`]],
  ['overflow is fine with it', { ...terms(spill), ...dynamic }, []],
  [
    'overflow needs a term that selects',
    { ...terms({ ...spill, clusterNames: [] }), ...dynamic },
    [`${T}.overflowAffinities`],
  ],
  [
    'an overflow is not named as its term',
    { ...terms({ ...spill, affinityName: 'spill' }), ...dynamic },
    [`${T}.overflowAffinities[0].affinityName`],
  ],
  [
    'a constraint is by field or by label',
    spread({ spreadByField: 'cluster', spreadByLabel: 'rack' }),
    [`${P}.spreadConstraints[0]`],
  ],
  [
    'groups are compared over 64 bits',
    spread({ spreadByField: 'cluster', minGroups: 2n ** 60n + 1n, maxGroups: 2n ** 60n }),
    [`${P}.spreadConstraints[0].maxGroups`],
  ],
  [
    'groups are not negative',
    spread({ spreadByField: 'cluster', minGroups: -1 }),
    [`${P}.spreadConstraints[0].minGroups`],
  ],
  [
    'a field is spread by once, and with cluster',
    spread({ spreadByField: 'zone' }, { spreadByField: 'zone' }),
    [`${P}.spreadConstraints`, `${P}.spreadConstraints[1].spreadByField`],
  ],
  [
    'spreadByLabel is admitted with a warning',
    spread({ spreadByLabel: 'rack' }),
    { warns: [`${P}.spreadConstraints[0].spreadByLabel`] },
  ],
  [
    'workload groups have keys',
    { [`${P}.workloadAffinity`]: { affinity: {} } },
    [`${P}.workloadAffinity.affinity.groupByLabelKey`],
  ],
  [
    'and different ones',
    { [`${P}.workloadAffinity`]: { affinity: { groupByLabelKey: 'a' }, antiAffinity: { groupByLabelKey: 'a' } } },
    [`${P}.workloadAffinity`],
  ],
  [
    'a toleration does not compare',
    { [`${P}.clusterTolerations`]: [{ operator: 'Gt' }] },
    [`${P}.clusterTolerations[0].operator`],
  ],
  [
    'other odd tolerations only warn',
    { [`${P}.clusterTolerations`]: [{ operator: 'Is', effect: 'Evict' }] },
    { warns: [`${P}.clusterTolerations[0].operator`, `${P}.clusterTolerations[0].effect`] },
  ],
  [
    'a bad label selector only warns',
    { 'spec.resourceSelectors[0].labelSelector.matchExpressions': [{ key: 'a', operator: 'In' }] },
    { warns: ['spec.resourceSelectors[0].labelSelector.matchExpressions[0].values'] },
  ],
  [
    'failover needs dependencies, and every fault is told',
    { [A]: { purgeMode: 'Gracefully', decisionConditions: { tolerationSeconds: -1 } } },
    ['spec.propagateDeps', `${A}.gracePeriodSeconds`, `${A}.decisionConditions.tolerationSeconds`],
  ],
  [
    'only a graceful purge has a grace period',
    failover({ purgeMode: 'Never', gracePeriodSeconds: 5 }),
    [`${A}.gracePeriodSeconds`],
  ],
  ['which is positive', failover({ purgeMode: 'Gracefully', gracePeriodSeconds: 0 }), [`${A}.gracePeriodSeconds`]],
  [
    'an alias is a label key',
    { 'spec.failover.cluster.statePreservation.rules': [{ aliasLabelName: '-' }] },
    ['spec.failover.cluster.statePreservation.rules[0].aliasLabelName'],
  ],
  [
    'suspension is of all clusters or of some',
    { 'spec.suspension': { dispatching: true, dispatchingOnClusters: { clusterNames: ['east'] } } },
    ['spec.suspension'],
  ],
  ['a priority that Go cannot read is a 400', { 'spec.priority': 2 ** 31 }, { faults: ['spec.priority'], code: 400 }],
]);

verdicts('validate-clusterpropagationpolicy', [
  ['a selector may name any namespace', { 'spec.resourceSelectors[0].namespace': 'other' }, []],
]);
