import { mutations, objectOf, verdicts } from '../support/webhooks.ts';

const M = 'spec.metrics[0]';
const UP = 'spec.behavior.scaleUp';
const policy = (type, value) => ({ type, value, periodSeconds: 15 });

mutations(
  'mutate-federatedhpa',
  [
    ['a settled autoscaler gets no patch', { 'spec.minReplicas': 0 }, {}],
    [
      'an empty one scales on CPU from one replica',
      { spec: undefined },
      {
        'spec.minReplicas': 1,
        [M]: { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } },
      },
    ],
    [
      'an empty behavior is filled in both directions',
      { 'spec.behavior': {} },
      {
        [UP]: {
          stabilizationWindowSeconds: 0,
          selectPolicy: 'Max',
          policies: [policy('Pods', 4), policy('Percent', 100)],
        },
        'spec.behavior.scaleDown': { selectPolicy: 'Max', policies: [policy('Percent', 100)] },
      },
    ],
    [
      'only loose quantities are respelled',
      { [`${M}.resource.target`]: { value: 0.5, averageValue: '1024Mi' } },
      { [`${M}.resource.target.value`]: '500m' },
    ],
    [
      'an external source is completed',
      { [`${M}.external`]: {} },
      { [`${M}.external`]: { metric: { name: '' }, target: { type: '' } } },
    ],
  ],
  { base: objectOf('validate-federatedhpa') },
);

const average = { type: 'AverageValue', averageValue: '1' };

verdicts('validate-federatedhpa', [
  ['the example is admitted', {}, []],
  [
    'the bounds are positive',
    { 'spec.minReplicas': 0, 'spec.maxReplicas': 0 },
    ['spec.minReplicas', 'spec.maxReplicas'],
  ],
  ['and in order', { 'spec.minReplicas': 13 }, ['spec.maxReplicas']],
  ['the lower bound may be left out', { 'spec.minReplicas': undefined }, []],
  [
    'the target can be named in a path',
    { 'spec.scaleTargetRef': { name: '..' } },
    ['spec.scaleTargetRef.kind', 'spec.scaleTargetRef.name'],
  ],
  ['external metrics are refused', { [M]: { type: 'External', external: {} } }, [`${M}.type`]],
  ['the type names its source', { [`${M}.type`]: 'Pods' }, [`${M}.pods`]],
  [
    'a second source is forbidden, and both are checked',
    { [`${M}.pods`]: { metric: { name: 'qps' }, target: { type: 'Value' } }, [`${M}.resource.name`]: '' },
    [`${M}.pods`, `${M}.pods.target.averageValue`, `${M}.resource.name`],
  ],
  [
    'an object metric needs a value',
    { [M]: { type: 'Object', object: { describedObject: { kind: 'A', name: 'a' }, target: { type: 'Value' } } } },
    [`${M}.object.metric.name`, `${M}.object.target.averageValue`],
  ],
  ['a Pods metric is admitted', { [M]: { type: 'Pods', pods: { metric: { name: 'qps' }, target: average } } }, []],
  [
    'a resource needs a target',
    { [`${M}.resource.target`]: { type: 'Utilization' } },
    [`${M}.resource.target.averageUtilization`],
  ],
  [
    'a resource has one target',
    { [`${M}.resource.target.averageUtilization`]: 0 },
    [`${M}.resource.target.averageValue`, `${M}.resource.target.averageUtilization`],
  ],
  [
    'a container resource is a real one',
    { [M]: { type: 'ContainerResource', containerResource: { name: 'gpu', container: 'A', target: average } } },
    [`${M}.containerResource.name`, `${M}.containerResource.container`],
  ],
  [
    'amounts are above zero',
    { [`${M}.resource.target`]: { type: 'Value', value: '0Ki', averageValue: '1e-400' } },
    [`${M}.resource.target.value`],
  ],
  [
    'scaling rules are in range',
    {
      [UP]: {
        stabilizationWindowSeconds: 3601,
        selectPolicy: '',
        policies: [{ type: 'All', value: 0, periodSeconds: 1801 }],
      },
    },
    [
      'stabilizationWindowSeconds',
      'selectPolicy',
      'policies[0].type',
      'policies[0].value',
      'policies[0].periodSeconds',
    ].map((key) => `${UP}.${key}`),
  ],
  ['and have policies', { [UP]: { selectPolicy: 'Disabled' } }, [`${UP}.policies`]],
  [
    'a negative tolerance warns',
    { [UP]: { policies: [policy('Pods', 1)], tolerance: '-1m' } },
    { warns: [`${UP}.tolerance`] },
  ],
  ['the status is not negative', { 'status.desiredReplicas': -1 }, ['status.desiredReplicas']],
]);

const R = 'spec.rules[0]';
const ofHpa = {
  'spec.scaleTargetRef': { apiVersion: 'autoscaling.karmada.io/v1alpha1', kind: 'FederatedHPA', name: 'web' },
};
const rows = (key, outcome, expected, values) =>
  values.map((value) => [`the ${key} ${JSON.stringify(value)} ${outcome}`, { [`${R}.${key}`]: value }, expected]);

verdicts('validate-cronfederatedhpa', [
  [
    'rules have distinct names',
    { 'spec.rules[1]': { name: 'morning', schedule: '@daily', targetReplicas: 0 } },
    ['spec.rules[1].name'],
  ],
  ['a workload needs replicas', { [`${R}.targetReplicas`]: undefined }, [`${R}.targetReplicas`]],
  [
    "Karmada's own group has one kind, and with another all but the replicas are checked",
    { ...ofHpa, 'spec.scaleTargetRef.kind': 'Deployment', 'spec.scaleTargetRef.name': '', [`${R}.schedule`]: '' },
    ['spec.scaleTargetRef.kind', 'spec.scaleTargetRef.name', `${R}.schedule`],
  ],
  ['an autoscaler needs a bound', ofHpa, [`${R}.targetMaxReplicas`]],
  [
    'a lone maximum of 0 is below the implied minimum',
    { ...ofHpa, [`${R}.targetMaxReplicas`]: 0 },
    [`${R}.targetMinReplicas`, `${R}.targetMaxReplicas`],
  ],
  ...rows('schedule', 'runs', [], ['@hourly', '*/5 0-23/2 1,15 jan-MAR mon-fri', ' 0 0 31 2 * ', '5/10 ? * * 0']),
  ...rows('schedule', 'never runs', { warns: [`${R}.schedule`] }, [
    '@DAILY',
    '@5minutes',
    '0 0 * * 7',
    '0 0 L * *',
    '0 0 * * 5#2',
    '0 0 0 * * *',
    '0 0 * * * 2031',
    '* * 0 0 *',
    '*,x * * * *',
    'MON * * * *',
    '99/2 * * * *',
  ]),
  ...rows(
    'schedule',
    'is refused',
    [`${R}.schedule`],
    [
      '',
      '@midnight',
      '* * * *',
      '60 * * * *',
      '15,61 * * * *',
      '* * * * SAT-SUN',
      '*/0 * * * *',
      '1-31/-1 * * * *',
      '0 0 LW * *',
      '0 0 * * L',
      '* * * * *\n',
    ],
  ),
  ...rows('timeZone', 'is known', [], ['', 'Local', 'Asia//Tokyo', './UTC', 'America/Argentina/Salta', 'Etc/GMT+8']),
  ...rows('timeZone', 'is unknown', [`${R}.timeZone`], ['utc', 'PST', '+08:00', 'Asia', '/UTC', 'UTC/', 'Asia/../UTC']),
]);
