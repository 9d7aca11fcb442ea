/** The part of matching that the function repeats, since a registration may be older than the settings. */
import { isCustomGroup } from '../kube/resource.js';
import type { ReviewRequest } from './codec.js';
import { anyOf, type Condition, from, oneOf, someItem } from './conditions/condition.js';
import { holds } from './conditions/holds.js';
import type { AdmissionDeclaration } from './declaration.js';
import type { RuleChoice, RuleSettings } from './webhook.js';

/** If a rule stood in their way, an outage of the webhooks would stop DNS, the network, nodes' heartbeats or the standby. */
const SYSTEM_NAMESPACES = ['kube-system', 'kube-node-lease', 'portcullis-system'];

export const modeOf = ({ path }: { path: string }, { rules }: RuleSettings): Required<RuleChoice>['mode'] =>
  rules?.[path]?.mode ?? 'enforce';

export function exemptNamespaces(declaration: AdmissionDeclaration, { rules }: RuleSettings): string[] {
  const { path, resources, systemNamespaces } = declaration;
  const chosen = rules?.[path]?.except?.namespaces ?? [];
  if (systemNamespaces || resources.every(({ group }) => isCustomGroup(group))) return chosen;
  return chosen.length === 0 ? SYSTEM_NAMESPACES : [...new Set([...SYSTEM_NAMESPACES, ...chosen])];
}

export function exemptUsers({ path }: AdmissionDeclaration, { rules }: RuleSettings): Condition {
  const except = rules?.[path]?.except;
  if (!except) return false;
  return anyOf(
    from('request', ['userInfo', 'username'], oneOf(...(except.users ?? []))),
    from('request', ['userInfo', 'groups'], someItem(oneOf(...(except.groups ?? [])))),
  );
}

/** A request for a Namespace counts as one in it. */
export const namespaceOf = ({ resource, name, namespace }: ReviewRequest): string =>
  (resource?.resource === 'namespaces' && !resource.group ? name : namespace) ?? '';

export const isExempt = (declaration: AdmissionDeclaration, settings: RuleSettings, request: ReviewRequest): boolean =>
  modeOf(declaration, settings) === 'off' ||
  exemptNamespaces(declaration, settings).includes(namespaceOf(request)) ||
  holds(exemptUsers(declaration, settings), undefined, { request });
