// A real control plane that enforces quotas, and a gateway for it inside the test's own process.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Gateway } from '../../infra/gateway/gateway.ts';
import { router } from '../../infra/gateway/router.ts';
import { deploymentOf, loadService } from '../../infra/service/service.ts';
import { connector } from '../../shared/cluster/connector.ts';
import { readKubeconfig } from '../../shared/cluster/from-file.ts';
import { lineOf } from '../../shared/lambda/log-line.ts';
import type { Cluster } from '../../shared/review/cluster.ts';
import { edited, type Loose } from './objects.ts';
import { listen, writeFiles } from './processes.ts';
import { createSite, relay } from './site.ts';
import { handlerOf } from './webhooks.ts';

export const QUOTA = 'validate-federatedresourcequota';
export const BINDING = 'validate-resourcebinding';

export const portOf = (url: string) => Number(new URL(url).port);

/** The plane is cut over, and each call of a webhook to it takes `roundTrip` milliseconds more. Nothing serves yet. */
export async function createQuotaSite(roundTrip: number) {
  const prod = {
    suites: ['karmada'],
    featureGates: { FederatedQuotaEnforcement: true },
    kubeconfig: { file: 'prod.json' },
  };
  const site = await createSite({ clusters: { prod } });
  const plane = await site.join('prod');
  const kubeconfig = JSON.parse(readFileSync(join(site.folder, 'prod.json'), 'utf8'));
  const server = `https://127.0.0.1:${await relay([portOf(plane.url)], { delay: roundTrip / 2 })}`;
  writeFiles(site.folder, { 'prod.json': edited(kubeconfig, { 'clusters[0].cluster.server': server }) });
  return { site, plane };
}

/** Each request gets what `instance` makes of its client. `lines` gathers the log. */
export async function serveInProcess(site: { folder: string; port: number }, instance: (cluster: Cluster) => Cluster) {
  const { settings, functions } = await loadService({ config: join(site.folder, 'portcullis.yml') });
  const lines: Loose[] = [];
  const connect = connector('file', readKubeconfig);
  const route = router(await Promise.all(functions.map(({ name }) => handlerOf(name))), {
    deployment: () => deploymentOf(settings),
    connect: (...args) => instance(connect(...args)),
    log: (entry) => lines.push(JSON.parse(lineOf(entry))),
  });
  const read = (name: string) => readFileSync(join(site.folder, 'certs', name), 'utf8');
  const tls = { cert: read('tls.crt'), key: read('tls.key'), ca: [read('ca.crt')] };
  await listen(new Gateway(route, tls, { tokenDoor: false }).server, site.port);
  return { lines, tls };
}
