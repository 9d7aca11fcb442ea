// Fifty bindings at once, through a real apiserver, spread over four processes as Lambda would spread them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { startServe } from '../support/https.js';
import { edited } from '../support/objects.js';
import { inParallel, until, writeFiles } from '../support/processes.js';
import { collectionOf, createSite, manifestOf, relay, untilInForce } from '../support/site.js';

const QUOTA = 'validate-federatedresourcequota';
const BINDING = 'validate-resourcebinding';
const CROWD = 50;
const portOf = (url) => Number(new URL(url).port);

describe.each([
  ['beside the apiserver', 0],
  ['30 ms from the apiserver', 15],
])('functions %s', (_, delay) => {
  let plane;
  let servers;

  beforeAll(async () => {
    const prod = {
      suites: ['karmada'],
      featureGates: { FederatedQuotaEnforcement: true },
      kubeconfig: { file: 'prod.json' },
    };
    const site = await createSite({ clusters: { prod } });
    plane = await site.join('prod');
    const kubeconfig = JSON.parse(readFileSync(join(site.folder, 'prod.json'), 'utf8'));
    const server = `https://127.0.0.1:${await relay([portOf(plane.url)], { delay })}`;
    writeFiles(site.folder, { 'prod.json': edited(kubeconfig, { 'clusters[0].cluster.server': server }) });
    servers = await inParallel(4, 2, () => startServe(site.folder));
    await relay(
      servers.map(({ url }) => portOf(url)),
      { port: site.port },
    );
    await untilInForce(plane);
  });

  test.each([[[100]], [[20]], [[100, 100]], [[30, 20]]])(
    'give each a true verdict, and exact books, against the limits %j',
    async (limits) => {
      const namespace = `limits-${limits.join('-')}`;
      await plane.must(['create', 'namespace', namespace]);
      for (const [index, cpu] of limits.entries()) {
        await plane.api(
          collectionOf(QUOTA, namespace),
          manifestOf(QUOTA, { metadata: { name: `q${index}` }, spec: { overall: { cpu } } }),
        );
      }
      const binding = (index) =>
        manifestOf(BINDING, { metadata: { name: `b${index}` }, 'spec.clusters': [{ name: 'east', replicas: 4 }] });
      const replies = await inParallel(CROWD, CROWD, (index) =>
        plane.api(collectionOf(BINDING, namespace), binding(index)),
      );

      const fits = Math.min(CROWD, ...limits);
      const outcomes = replies.map(({ status, json }) =>
        status === 201 ? 'admitted' : json.reason === 'QuotaExceeded' ? 'exceeded' : json.message,
      );
      expect(outcomes.sort()).toEqual([...Array(fits).fill('admitted'), ...Array(CROWD - fits).fill('exceeded')]);
      expect((await plane.api(collectionOf(BINDING, namespace))).json.items).toHaveLength(fits);
      const quotas = (await plane.api(collectionOf(QUOTA, namespace))).json.items;
      expect(quotas.map(({ status }) => status.overallUsed.cpu)).toEqual(limits.map(() => String(fits)));

      const linesOf = (server) =>
        server.lines().filter((line) => line.namespace === namespace && line.path === `/${BINDING}`);
      await until(() => servers.flatMap(linesOf).length === CROWD);
      expect(servers.filter((server) => linesOf(server).length > 0).length).toBeGreaterThan(1);
      console.log(
        `limits ${limits}, delay ${2 * delay} ms: the slowest took ${Math.max(...servers.flatMap(linesOf).map((line) => line.milliseconds))} ms`,
      );
    },
  );
});
