/** Saves what a cut-over will change, in a form that applies. A plain `kubectl get` does not: its resourceVersion is stale by then. */
import { type JsonObject, member } from '../../shared/kube/json.js';
import type { LiveCluster, LiveEntry } from '../live-cluster.js';
import { crdName } from './conversion.js';
import type { Plan } from './cut-over.js';
import { CHANGE_CONDITION } from './match-conditions.js';
import { documentOf, KINDS } from './registrations.js';
import { Script } from './script.js';

/** With a null for each member that Portcullis sets and this entry lacks. */
function restorable(entry: LiveEntry, { asPatch }: { asPatch: boolean }) {
  const own = entry.matchConditions ?? [];
  const dropOurs =
    asPatch && !own.some(({ name }) => name === CHANGE_CONDITION) ? [{ name: CHANGE_CONDITION, $patch: 'delete' }] : [];
  return {
    rules: null,
    ...entry,
    clientConfig: { url: null, service: null, caBundle: null, ...entry.clientConfig },
    matchConditions: own.length > 0 ? [...own, ...dropOurs] : null,
  };
}

export async function wayBackScript({ configurations, crds }: Plan, live: LiveCluster): Promise<Script> {
  const script = new Script('roll-back', 'Puts the webhooks back as they were when `portcullis manifests` read them.');
  for (const { type, name, webhooks, shared, movedFrom } of configurations) {
    const kind = KINDS[type];
    const entriesOf = (stored: LiveEntry[]) =>
      webhooks.map((entry) => {
        const former = stored.find((other) => other.name === entry.name);
        return former ? restorable(former, { asPatch: true }) : { name: entry.name, $patch: 'delete' };
      });

    const origin = movedFrom && (await live.webhooks(type, movedFrom));
    if (origin) script.patch(kind, movedFrom, { webhooks: entriesOf(origin) });

    const stored = await live.webhooks(type, name);
    if (!stored) script.delete(kind, name);
    else if (shared) script.patch(kind, name, { webhooks: entriesOf(stored) });
    else {
      const entries = stored.map((entry) => restorable(entry, { asPatch: false }));
      script.apply(`${kind.toLowerCase()}-${name}`, [documentOf({ type, name, webhooks: entries })]);
    }
  }
  for (const { resource, clientConfig } of crds) {
    const spec = (await live.crd(resource)).at('spec').value as JsonObject | undefined;
    const restore = (key: string) => ({ op: 'add', path: `/spec/${key}`, value: member(spec, key) });
    if (spec)
      script.patch(
        'crd',
        crdName(resource),
        (clientConfig ? ['conversion'] : ['versions', 'conversion']).map(restore),
        { type: 'json' },
      );
  }
  return script;
}

/** Whether the cluster calls Portcullis already, so that what it holds now is not the way back to the originals. */
export async function isCutOver({ configurations }: Plan, live: LiveCluster): Promise<boolean> {
  for (const { type, name, webhooks } of configurations) {
    const urls = webhooks.map(({ clientConfig }) => clientConfig.url);
    const isOurs = ({ clientConfig, matchConditions }: LiveEntry) =>
      urls.includes(clientConfig.url ?? '') ||
      matchConditions?.some((condition) => condition.name === CHANGE_CONDITION);
    if ((await live.webhooks(type, name))?.some(isOurs)) return true;
  }
  return false;
}
