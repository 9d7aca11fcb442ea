// The scripts of `manifests` touch one service's objects, in one cluster.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.ts';
import { createSite } from '../support/site.ts';
import { ownRule } from '../support/wiring.ts';

const clusters = { prod: {} };

let plane;

beforeAll(async () => {
  plane = await startControlPlane({ crds: [] });
});

test("uninstalling one service leaves another's account and token alone", async () => {
  const [platform, team] = await Promise.all([
    createSite({ suites: ['karmada'], clusters }, { 'serverless.yml': { service: 'platform' } }),
    createSite({ suites: [], clusters }, { 'serverless.yml': { service: 'team' }, ...ownRule('validate-own') }),
  ]);
  const run = (site, script) => plane.script(join(site.folder, 'prod', `${script}.sh`));
  const kinds = 'clusterroles,clusterrolebindings,secrets,serviceaccounts,namespaces';
  const account = async () => {
    const { items } = JSON.parse(await plane.must(['get', kinds, '-A', '-l', 'portcullis.service', '-o', 'json']));
    return items.filter(({ metadata }) => !metadata.deletionTimestamp).map(({ kind }) => kind);
  };
  await Promise.all([platform.manifests('prod', '--shadow'), team.manifests('prod')]);
  await run(platform, 'shadow');
  // The team's rule needs no account, so both scripts look for one to delete, and find none of their own.
  expect(await run(team, 'cut-over')).not.toContain('No resources found');

  expect(await run(team, 'uninstall')).not.toContain('No resources found');
  expect(await account()).toEqual(['ClusterRole', 'ClusterRoleBinding', 'Secret', 'ServiceAccount', 'Namespace']);
  expect(await run(platform, 'uninstall')).toContain('serviceaccount/portcullis');
  expect(await account()).toEqual(['Namespace']);
});

test('the context that a way back was saved from is the default of the scripts', async () => {
  const site = await createSite({ suites: ['kubeblocks'], clusters: { prod: { context: 'elsewhere' } } });
  await site.manifests('prod', `--kubeconfig=${plane.kubeconfig}`, '--context=test');
  for (const script of ['cut-over.sh', 'roll-back.sh'])
    expect(readFileSync(join(site.folder, 'prod', script), 'utf8')).toContain('set -- --context=test "$@"');
});
