/** A webhook as data. Its bundle, function, route, role, registration, offline check and docs all derive from this. */
import type { LabelSelector } from '../kube/labels.js';
import type { Resource } from '../kube/resource.js';
import type { Condition, Path } from './conditions/condition.js';
import type { Outline } from './outline.js';
import type { Suite } from './suite.js';

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE' | 'CONNECT';

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

export interface ClusterNeeds {
  /** The RBAC rules that its ServiceAccount needs. A verb that writes marks the webhook as having side effects. */
  rules: PolicyRule[];
  /** It calls the cluster only while this feature gate is on. */
  gate?: string;
  /** It has an answer for a cluster whose settings say `kubeconfig: none`. */
  optional?: boolean;
}

/** What the author of a rule says about when and how it is called. */
export interface Registration {
  suite: Suite;
  /** Its entry in the webhook configuration. */
  name: string;
  path: string;
  /** One line, for the reference. */
  summary?: string;
  resources: readonly [Resource, ...Resource[]];
  operations: readonly Operation[];
  /** Unless this is false, it is also asked about a Pod's ephemeral containers and a workload's scale. */
  subresources?: boolean;
  /** Overrules the suite's. */
  admitsOtherOperations?: boolean;
  /** Objects without this label never reach it. */
  onlyWithLabel?: string;
  objectSelector?: LabelSelector;
  namespaceSelector?: LabelSelector;
  /** A rule on Kubernetes' own kinds is not asked about the namespaces that keep a cluster running, unless it says this. */
  systemNamespaces?: boolean;
  /** Whether a write goes on while the webhook cannot be reached. By default it does not. */
  failurePolicy?: 'Fail' | 'Ignore';
  /** By default, and at most, 10. */
  timeoutSeconds?: number;
  cluster?: ClusterNeeds;
  /**
   * The path of the conversion webhook that this one makes safe. A cluster registers it if and only if it uses that
   * webhook, and only for writes that are made as an older version of the resources.
   */
  guards?: string;
  /**
   * Every member that can sway a validator, each as its path: `['metadata', 'labels', 'team']`.
   * The apiserver then skips an UPDATE that changes none of them. Name and namespace never change, and need no entry.
   */
  reads?: readonly Path[];
}

export interface AdmissionDeclaration extends Registration {
  type: 'mutating' | 'validating';
  /** Of its schema. An object that may not fit is always sent. */
  outline: Outline;
  /** Holds whenever the rule has something to do with an object that fits. */
  needed: Condition;
}

export interface ConversionDeclaration {
  type: 'conversion';
  suite: Suite;
  path: string;
  summary?: string;
  resources: readonly Resource[];
}

export interface ProbeDeclaration {
  type: 'probe';
  path: string;
}

export type Declaration = AdmissionDeclaration | ConversionDeclaration | ProbeDeclaration;

export const clusterNeeds = (declaration: Declaration): ClusterNeeds | undefined =>
  'cluster' in declaration ? declaration.cluster : undefined;

export const isAdmission = (declaration: Declaration): declaration is AdmissionDeclaration =>
  declaration.type === 'mutating' || declaration.type === 'validating';

/** Whether it would call the cluster under these feature gates. */
export function callsCluster(declaration: Declaration, featureGates: Record<string, boolean>): boolean {
  if (!isAdmission(declaration) || !declaration.cluster) return false;
  const { gate } = declaration.cluster;
  return gate === undefined || (featureGates[gate] ?? declaration.suite.gates?.[gate] ?? false);
}
