import type { Field } from '../../kube/field.js';
import { quote } from '../../kube/text.js';
import { formatTime, parseTime, ZERO_TIME } from '../../kube/time.js';
import { mutating } from '../../review/admission.js';
import type { Draft } from '../../review/draft.js';
import { eachItem, filled, inside, type Repair } from '../../review/repair.js';
import type { Infer } from '../../review/schema.js';
import { ManagedCluster, type Taint } from './schema.js';
import { CLUSTER_SET_LABEL, MUTATOR_NAME, managedClusters, ocm } from './suite.js';

type TaintField = Field<Infer<typeof Taint>>;

const unwrapBase64: Repair = (bundle) => {
  if (bundle.text) bundle.set(bundle.text.replace(/[\r\n]/g, ''));
};

export const mutateManagedCluster = mutating({
  suite: ocm,
  name: MUTATOR_NAME,
  path: '/mutate-cluster-open-cluster-management-io-v1-managedcluster',
  summary: 'Stamps each new or changed taint with the time; defaults the cluster set',
  resource: managedClusters,
  schema: ManagedCluster,
  oldSchema: ManagedCluster,
  repairs: inside({ spec: filled({ managedClusterClientConfigs: eachItem(inside({ caBundle: unwrapBase64 })) }) }),
  mutate({ object, oldObject, settings }) {
    const now = formatTime(new Date());
    const taints = object.at('spec').at('taints').items();
    if (oldObject) stampChangedTaints(taints, oldObject.at('spec').at('taints').items(), now);
    else for (const taint of taints) taint.at('timeAdded').set(now);

    const clusterSet = object.at('metadata').at('labels').entry(CLUSTER_SET_LABEL);
    if (!clusterSet.text && (settings.featureGates.DefaultClusterSet ?? true)) clusterSet.set('default');
  },
});

const instantOf = (taint: TaintField) => parseTime(taint.at('timeAdded').text) ?? ZERO_TIME;
const contentOf = (taint: TaintField) =>
  JSON.stringify([taint.at('key').text, taint.at('value').text, taint.at('effect').text]);

function stampChangedTaints(taints: Draft<Infer<typeof Taint>>[], oldTaints: TaintField[], now: string): void {
  const firstByKey = new Map(oldTaints.toReversed().map((old) => [old.at('key').text, old]));
  // Stored taints may share a key. One that is left as it was must pass, or that cluster could never be updated.
  const stored = new Set(oldTaints.map((old) => contentOf(old) + instantOf(old)));

  for (const taint of taints) {
    const old = firstByKey.get(taint.at('key').text);
    const changed = !old || contentOf(old) !== contentOf(taint);
    const timeAdded = taint.at('timeAdded');
    if (changed && instantOf(taint) === ZERO_TIME) timeAdded.set(now);
    else if (!stored.has(contentOf(taint) + instantOf(taint))) {
      const remedy = changed ? 'is new or changed, so leave this out' : 'is unchanged, so keep the stored value';
      timeAdded.forbidden(`the hub sets this time; the taint ${quote(taint.at('key').text)} ${remedy}`);
    }
  }
}
