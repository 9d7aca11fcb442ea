/** The webhook configurations that make an apiserver call Portcullis. */
import type { Resource } from '../../shared/kube/resource.js';
import { TIMEOUT_SECONDS } from '../../shared/lambda/exchange.js';
import { shadowPath } from '../../shared/lambda/routes.js';
import type { AdmissionDeclaration } from '../../shared/review/declaration.js';
import type { FunctionEntry } from '../build/catalog.js';
import { type Service, webhooksOf } from '../service.js';
import type { Cluster } from '../settings/settings.js';
import { UsageError } from '../usage-error.js';
import type { Endpoint } from './endpoint.js';
import { changeCondition } from './match-conditions.js';

export const SHADOW_CONFIGURATION = 'portcullis-shadow';

/** A shadow that hangs delays every write by this long. */
const SHADOW_TIMEOUT_SECONDS = 2;

export const KINDS = {
  mutating: 'MutatingWebhookConfiguration',
  validating: 'ValidatingWebhookConfiguration',
} as const;

export interface Configuration {
  type: AdmissionDeclaration['type'];
  name: string;
  webhooks: ReturnType<typeof entryOf>[];
  /** It holds other entries too, which `kubectl apply` could delete. So it is patched. */
  shared: boolean;
  /** The configuration that these entries leave. */
  movedFrom?: string;
}

export const admissionHooks = (entries: FunctionEntry[]): AdmissionDeclaration[] =>
  entries
    .map(({ declaration }) => declaration)
    .filter(
      (declaration) => declaration.type === 'mutating' || declaration.type === 'validating',
    ) as AdmissionDeclaration[];

/** The custom resources that are registered for by version. Where a CRD serves none of them, its objects go unchecked. */
export function versionedResources(entries: FunctionEntry[]): Resource[] {
  const resources = admissionHooks(entries)
    .filter(({ suite, resource }) => !suite.anyVersion && resource.group.includes('.') && resource.versions[0] !== '*')
    .map(({ resource }) => resource);
  return [...new Map(resources.map((resource) => [JSON.stringify(resource), resource])).values()];
}

export const unservedVersion = ({ kind, versions }: Resource): string =>
  `this cluster does not serve ${kind} ${versions.join(' or ')}, so the webhooks would never be called`;
export const CHOOSE_SUITE = 'Under suites, choose the one for the version that it has: see docs/webhooks.md.';

/** Creating an access review stores nothing. */
const hasSideEffects = ({ cluster }: AdmissionDeclaration) =>
  cluster?.rules.some(
    ({ apiGroups, verbs }) =>
      apiGroups.join() !== 'authorization.k8s.io' && verbs.some((verb) => !/^(?:get|list)$/.test(verb)),
  );

function entryOf(hook: AdmissionDeclaration, cluster: Cluster, endpoint: Endpoint) {
  const { name, path, suite, resource, operations, onlyWithLabel, reads } = hook;
  const skips = cluster.skipUnchanged !== false && hook.type === 'validating';
  return {
    name,
    clientConfig: endpoint.clientConfig(path),
    rules: [
      {
        operations,
        apiGroups: [resource.group],
        apiVersions: suite.anyVersion ? ['*'] : resource.versions,
        resources: [resource.plural],
        scope: resource.scope,
      },
    ],
    objectSelector: onlyWithLabel ? { matchExpressions: [{ key: onlyWithLabel, operator: 'Exists' }] } : undefined,
    matchConditions: reads && (skips ? [changeCondition(reads)] : null),
    matchPolicy: 'Equivalent',
    failurePolicy: 'Fail',
    sideEffects: hasSideEffects(hook) ? 'NoneOnDryRun' : 'None',
    timeoutSeconds: TIMEOUT_SECONDS,
    admissionReviewVersions: suite.reviewVersions ?? ['v1'],
  };
}

export function configurations(service: Service, cluster: Cluster, endpoint: Endpoint): Configuration[] {
  const hooks = admissionHooks(webhooksOf(service, cluster));
  const leftOut = admissionHooks(service.catalog).filter((hook) => !hooks.includes(hook));
  const found = new Map<string, Configuration>();
  for (const hook of hooks) {
    const { type, suite } = hook;
    const original = suite.replaces?.[type];
    const takeover = suite.replaces?.takeover;
    const inPlace = original !== undefined && takeover !== 'moved';
    const name = inPlace ? original : `portcullis-${original ?? suite.name}`;
    const partial = leftOut.some((other) => other.type === type && other.suite.name === suite.name);
    const configuration = found.get(`${type} ${name}`) ?? {
      type,
      name,
      webhooks: [],
      shared: inPlace && (takeover === 'entries' || partial),
      movedFrom: inPlace ? undefined : original,
    };
    if (configuration.webhooks.some((other) => other.name === hook.name)) {
      throw new UsageError(
        `The cluster ${cluster.name} has two webhooks named ${hook.name}. They are alternatives: choose one suite.`,
      );
    }
    configuration.webhooks.push(entryOf(hook, cluster, endpoint));
    found.set(`${type} ${name}`, configuration);
  }
  // Mutators first, for a validator may insist on what only they add.
  return [...found.values()].sort((a, b) => a.type.localeCompare(b.type));
}

/** The validators, beside those that enforce today. The quota hook is left out: it would count what the original has just booked. */
export function shadowConfiguration(service: Service, cluster: Cluster, endpoint: Endpoint): Configuration {
  const hooks = admissionHooks(webhooksOf(service, cluster));
  const webhooks = hooks
    .filter((hook) => hook.type === 'validating' && !hasSideEffects(hook) && !endpoint.usesToken(hook.path))
    .map((hook) => ({
      ...entryOf(hook, cluster, endpoint),
      // Under the same name, the apiserver's metrics would mix the two.
      name: `shadow.${hook.name}`,
      clientConfig: endpoint.clientConfig(shadowPath(hook.path)),
      failurePolicy: 'Ignore',
      timeoutSeconds: SHADOW_TIMEOUT_SECONDS,
    }));
  return { type: 'validating', name: SHADOW_CONFIGURATION, webhooks, shared: false };
}

export const documentOf = ({
  type,
  name,
  webhooks,
}: Pick<Configuration, 'type' | 'name'> & { webhooks: unknown[] }) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: KINDS[type],
  metadata: { name },
  webhooks,
});
