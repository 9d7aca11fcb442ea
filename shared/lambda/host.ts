import { readFileSync } from 'node:fs';
import type { ClusterSession } from '../cluster/client.js';
import { parseJson } from '../kube/json.js';
import type { Cluster } from '../review/cluster.js';
import type { DeployedCluster, Deployment } from './deployment.js';
import { type LogEntry, lineOf } from './log-line.js';

/** What a function gets from where it runs. `serve` and the tests bring their own. */
export interface Host {
  deployment(): Deployment;
  connect(cluster: DeployedCluster, session: ClusterSession): Cluster | Promise<Cluster>;
  log(entry: LogEntry, stream: 'stdout' | 'stderr'): void;
}

/** Lies beside the bundle, because Lambda's environment holds only 4 KB. */
export const DEPLOYMENT_FILE = 'deployment.json';

/** The cluster client. It lies only beside the bundles that declare a cluster, and loads on first need. */
export const CLUSTER_CLIENT_FILE = 'cluster.js';
type ClusterClient = typeof import('../cluster/from-secret.js');

let deployment: Deployment | undefined;

export const lambdaHost: Host = {
  deployment() {
    deployment ??= parseJson(readFileSync(new URL(DEPLOYMENT_FILE, import.meta.url), 'utf8')) as Deployment;
    return deployment;
  },
  async connect(cluster, session) {
    const client: ClusterClient = await import(new URL(CLUSTER_CLIENT_FILE, import.meta.url).href);
    return client.connect(cluster, session);
  },
  // Not console.log, which Lambda's runtime decorates so that CloudWatch no longer finds the metrics.
  log: (entry, stream) => void process[stream].write(`${lineOf(entry)}\n`),
};
