import type { Field } from '../../kube/field.js';
import { validating } from '../../review/admission.js';
import { type Infer, int32, int64, list, struct, text } from '../../review/schema.js';
import { decodable } from './decodable.js';
import { clusterDefinitions, kubeblocks } from './suite.js';

const ConsensusMember = struct({ name: text, replicas: int32 });
const Component = struct({
  name: text,
  workloadType: text,
  componentDefRef: list(
    struct({
      componentDefName: text,
      componentRefEnv: list(struct({ value: text, valueFrom: struct({ type: text, fieldPath: text }) })),
    }),
  ),
  configSpecs: list(struct({ name: text, volumeName: text, templateRef: text })),
  systemAccounts: struct({
    passwordConfig: struct({ length: int64, numDigits: int64, numSymbols: int64 }),
    accounts: list(
      struct({
        name: text,
        provisionPolicy: struct({
          type: text,
          statements: struct({ update: text, deletion: text }),
          secretRef: struct({}),
        }),
      }),
    ),
  }),
  consensusSpec: struct({ leader: ConsensusMember, followers: list(ConsensusMember) }),
  rsmSpec: struct({}),
  logConfigs: list(struct({ filePathPattern: text })),
  podSpec: struct({ containers: list(struct({ volumeMounts: list(struct({ mountPath: text })) })) }),
});

type ComponentField = Field<Infer<typeof Component>>;

export const validateClusterDefinition = validating({
  suite: kubeblocks,
  name: 'vclusterdefinition.kb.io',
  path: '/validate-apps-kubeblocks-io-v1alpha1-clusterdefinition',
  summary: 'Checks references, config templates, system accounts, consensus and log paths',
  resource: clusterDefinitions,
  schema: struct({ spec: struct({ componentDefs: decodable(list(Component)) }) }),
  reads: [['spec']],
  validate({ object }) {
    const components = object.at('spec').at('componentDefs').items();
    const byName = new Map(components.toReversed().map((component) => [component.at('name').text, component]));
    for (const component of components) {
      checkReferences(component, byName);
      checkConfigTemplates(component);
      checkSystemAccounts(component);
      checkConsensus(component);
      checkLogs(component);
    }
  },
});

function checkReferences(component: ComponentField, byName: Map<string, ComponentField>): void {
  for (const reference of component.at('componentDefRef').items()) {
    const name = reference.at('componentDefName');
    const target = byName.get(name.text);
    name.notEmpty();
    for (const variable of reference.at('componentRefEnv').items()) {
      const source = variable.at('valueFrom');
      if ((variable.at('value').text !== '') === source.present) {
        variable.at('value').invalid('give exactly one of value and valueFrom', null);
      }
      if (!source.present) continue;
      if (!target) name.invalid('must name a component of this definition');

      const type = source.at('type').text;
      const fieldPath = source.at('fieldPath');
      if (type === 'FieldRef' && !fieldPath.text) fieldPath.required('a FieldRef needs it');
      if (type !== 'HeadlessServiceRef') continue;
      if (fieldPath.text) fieldPath.forbidden('a HeadlessServiceRef takes none');
      if (target?.at('workloadType').text === 'Stateless')
        source.invalid('a Stateless component has no headless service');
    }
  }
}

function checkConfigTemplates(component: ComponentField): void {
  const [volumes, templates] = [new Set<string>(), new Set<string>()];
  for (const spec of component.at('configSpecs').items()) {
    spec.at('volumeName').uniqueIn(volumes);
    spec.at('templateRef').uniqueIn(templates);
  }
}

function checkSystemAccounts(component: ComponentField): void {
  for (const account of component.at('systemAccounts').at('accounts').items()) {
    const policy = account.at('provisionPolicy');
    const type = policy.at('type').text;
    const statements = policy.at('statements');
    if (type === 'CreateByStmt' && !statements.present) {
      statements.required('the type CreateByStmt needs them');
    } else if (statements.present && !statements.at('update').text && !statements.at('deletion').text) {
      statements.invalid('needs an update or a deletion statement');
    }
    if (type === 'ReferToExisting' && !policy.at('secretRef').present) {
      policy.at('secretRef').required('the type ReferToExisting needs it');
    }
  }
  const password = component.at('systemAccounts').at('passwordConfig');
  const count = (key: 'length' | 'numDigits' | 'numSymbols') => BigInt(password.at(key).value ?? 0);
  const needed = count('numDigits') + count('numSymbols');
  if (needed > count('length'))
    password.invalid(`its ${needed} digits and symbols do not fit a length of ${count('length')}`);
}

function checkConsensus(component: ComponentField): void {
  if (component.at('workloadType').text !== 'Consensus') return;
  const consensus = component.at('consensusSpec');
  if (!consensus.present) {
    if (!component.at('rsmSpec').present) consensus.required('a Consensus workload needs it, or an rsmSpec');
    return;
  }
  consensus.at('leader').at('name').notEmpty();
  consensus.at('leader').at('replicas').inRange(0, 1);
  const followers = consensus.at('followers');
  const count = followers.items().reduce((sum, follower) => sum + (follower.at('replicas').value ?? 0), 0);
  if (count % 2 !== 0)
    followers.invalid(`their replicas add up to ${count}: make that even, so that a vote cannot tie`);
}

function checkLogs(component: ComponentField): void {
  const [first] = component.at('podSpec').at('containers').items();
  const mounts = (first?.at('volumeMounts').items() ?? []).map((mount) => mount.at('mountPath').text);
  // With nested mounts left out, only the last one that sorts before a pattern can be a prefix of it.
  const roots: string[] = [];
  for (const mount of mounts.sort())
    if (roots.length === 0 || !mount.startsWith(roots.at(-1) as string)) roots.push(mount);

  for (const pattern of component
    .at('logConfigs')
    .items()
    .map((log) => log.at('filePathPattern'))) {
    const root = lastNotAfter(roots, pattern.text);
    if (root === undefined || !pattern.text.startsWith(root)) {
      pattern.invalid("must start with a mountPath of the component's first container");
    }
  }
}

function lastNotAfter(sorted: readonly string[], text: string): string | undefined {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as string) <= text) low = middle + 1;
    else high = middle;
  }
  return sorted[low - 1];
}
