// Fifty bindings at once, through a real apiserver.
import { beforeAll, describe, expect, test } from 'vitest';
import { startServe } from '../support/https.ts';
import { inParallel, until } from '../support/processes.ts';
import { BINDING, createQuotaSite, portOf, QUOTA, serveInProcess } from '../support/quota-site.ts';
import { collectionOf, manifestOf, relay, untilInForce } from '../support/site.ts';

const CROWD = 50;

/** Each resolves to a function that gives the log lines, by process or instance. */
const LAYOUTS = {
  async 'four processes'(site) {
    const servers = await inParallel(4, 2, () => startServe(site.folder));
    await relay(
      servers.map(({ url }) => portOf(url)),
      { port: site.port },
    );
    return () => servers.map((server) => server.lines());
  },

  /** As on Lambda: no two requests share anything but connections, and so none waits its turn behind another. */
  async 'an instance for each request'(site) {
    const { lines } = await serveInProcess(site, (cluster) => ({ ...cluster, identity: undefined }));
    return () => lines.map((line) => [line]);
  },
};

describe.each(
  Object.keys(LAYOUTS).flatMap((layout) => [
    [layout, 0],
    [layout, 30],
  ]),
)('%s, %i ms from the apiserver,', (layout, roundTrip) => {
  let plane;
  let logs;

  beforeAll(async () => {
    const made = await createQuotaSite(roundTrip);
    plane = made.plane;
    logs = await LAYOUTS[layout](made.site);
    await untilInForce(plane);
  });

  test.each([[[100]], [[20]], [[100, 100]], [[30, 20]]])(
    'each gets a true verdict, and exact books, against the limits %j',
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

      const shares = () =>
        logs().map((lines) => lines.filter((line) => line.namespace === namespace && line.path === `/${BINDING}`));
      await until(() => shares().flat().length === CROWD);
      expect(shares().filter((lines) => lines.length > 0).length).toBeGreaterThan(1);
      const slowest = Math.max(
        ...shares()
          .flat()
          .map((line) => line.milliseconds),
      );
      console.log(`${layout}, ${roundTrip} ms, limits ${limits}: the slowest took ${Math.round(slowest)} ms`);
    },
  );
});
