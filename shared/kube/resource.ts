/** A kind of object, as discovery describes it. */
export interface Resource {
  group: string;
  /** The preferred one first. */
  versions: readonly [string, ...string[]];
  kind: string;
  plural: string;
  scope: 'Namespaced' | 'Cluster' | '*';
  /**
   * The CRD's defaults that a rule depends on, by path: `spec.rules[].suspend`. The apiserver has applied them
   * before a webhook is called; `check` applies them when it is not given the CRD.
   */
  defaults?: Record<string, string | number | boolean>;
}

export const apiVersionOf = ({ group, versions }: Resource, version = versions[0]): string =>
  group ? `${group}/${version}` : version;

export const namespaces: Resource = {
  group: '',
  versions: ['v1'],
  kind: 'Namespace',
  plural: 'namespaces',
  scope: 'Cluster',
};
