import type { Field } from '../../kube/field.js';
import { member } from '../../kube/json.js';
import { dnsLabel } from '../../kube/names.js';
import { namespaces } from '../../kube/resource.js';
import { quote } from '../../kube/text.js';
import { parseHttpsUrl } from '../../kube/url.js';
import { validating } from '../../review/admission.js';
import { isClusterError, type Permission } from '../../review/cluster.js';
import type { RuleInput } from '../../review/rule.js';
import type { Infer } from '../../review/schema.js';
import { FORBIDDEN } from '../../review/verdict.js';
import { ManagedCluster } from './schema.js';
import { CLUSTER_SET_LABEL, managedClusters, ocm, VALIDATOR_NAME } from './suite.js';

type ClusterField = Field<Infer<typeof ManagedCluster>>;

const ACCEPT = {
  verb: 'update',
  group: 'register.open-cluster-management.io',
  resource: 'managedclusters',
  subresource: 'accept',
};
const JOIN = { verb: 'create', group: managedClusters.group, resource: 'managedclustersets', subresource: 'join' };

export const validateManagedCluster = validating({
  suite: ocm,
  name: VALIDATOR_NAME,
  path: '/validate-cluster-open-cluster-management-io-v1-managedcluster',
  summary: 'Checks the name and URLs, and that the user may accept the cluster and move it between sets',
  resource: managedClusters,
  schema: ManagedCluster,
  oldSchema: ManagedCluster,
  reads: [['spec'], ['metadata', 'labels', CLUSTER_SET_LABEL]],
  cluster: {
    rules: [
      { apiGroups: [''], resources: ['namespaces'], verbs: ['get'] },
      { apiGroups: ['authorization.k8s.io'], resources: ['subjectaccessreviews'], verbs: ['create'] },
    ],
  },
  async validate(input) {
    const { object, oldObject } = input;
    checkNameAndUrls(object);
    // A bad name or URL decides the code, whatever rights are missing too.
    const style = object.refused ? ocm.denial : FORBIDDEN;

    let clusterAnswers = true;
    const accepted = object.at('spec').at('hubAcceptsClient');
    if (accepted.value && !oldObject?.at('spec').at('hubAcceptsClient').value) {
      const name = object.at('metadata').at('name').text;
      clusterAnswers = await demand(accepted, { ...ACCEPT, name }, input, async () => {
        const namespace = dnsLabel.test(name) ? await input.cluster.get(namespaces, name) : undefined;
        return member(namespace?.status, 'phase') === 'Terminating' ? 'its Namespace is being deleted' : undefined;
      });
    }

    const set = clusterSetOf(object);
    const formerSet = oldObject ? clusterSetOf(oldObject).text : '';
    for (const name of set.text === formerSet ? [] : [formerSet, set.text]) {
      if (name && clusterAnswers) clusterAnswers = await demand(set, { ...JOIN, name }, input);
    }
    if (object.refused) return style;
  },
});

const clusterSetOf = (cluster: ClusterField) => cluster.at('metadata').at('labels').entry(CLUSTER_SET_LABEL);

function checkNameAndUrls(cluster: ClusterField): void {
  const name = cluster.at('metadata').at('name');
  const configs = cluster.at('spec').at('managedClusterClientConfigs');
  // Clusters without a client config have always been let in under any name.
  (configs.hasItems ? name : name.advisory).matches(dnsLabel);
  for (const field of configs.items().map((config) => config.at('url'))) {
    const url = parseHttpsUrl(field.text);
    if (!url) field.invalid('must be a well-formed URL that starts with https://', field.text);
    else if (!url.host) field.warn('has no host, so nothing can connect to it');
  }
}

/** Reports at `field` unless the user has the permission. A failed call is such a fault too, and gives `false`. */
async function demand(
  field: Field<unknown>,
  permission: Permission & { name: string },
  { cluster, request }: RuleInput,
  findObstacle?: () => Promise<string | undefined>,
): Promise<boolean> {
  const right = `${permission.verb} ${permission.resource}/${permission.subresource} on ${quote(permission.name)}`;
  try {
    const obstacle = await findObstacle?.();
    if (obstacle) field.forbidden(`nobody may ${right} now: ${obstacle}`);
    else if (!(await cluster.allows(request.userInfo, permission))) {
      field.forbidden(`${quote(request.userInfo?.username ?? '')} lacks the right to ${right}`);
    }
    return true;
  } catch (error) {
    if (!isClusterError(error)) throw error;
    field.forbidden(`the right to ${right} could not be checked: ${error.message}`);
    return false;
  }
}
