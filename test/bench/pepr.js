// `serve` beside Pepr, with the same two rules on the same Pods, in alternating rounds. Both log each request to a file.
import { copyFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { makeCertificates, startControlPlane } from '../support/control-plane.ts';
import { httpEvent } from '../support/events.ts';
import { client, startServe, tlsOf } from '../support/https.ts';
import { exampleFiles, namespace, OURS, objectOf } from '../support/own-rules.ts';
import { ROOT } from '../support/paths.ts';
import { freePort, launch, scratch } from '../support/processes.ts';
import { ownService } from '../support/service.ts';
import { coldStart } from './functions.js';
import { podOf } from './pods.js';
import { round } from './race.js';
import { median, rounded } from './statistics.js';

const RULES = { 'validate-images': '/validate/race', 'mutate-sidecar': '/mutate/race' };
/** V8 compiles both as they run, and is done with that only after some 15,000 requests. */
const WARM_UP_REQUESTS = 20_000;
const ROUNDS = 9;

/** Pepr answers only once it has a store in a cluster. */
const STORE_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'peprstores.pepr.dev' },
  spec: {
    group: 'pepr.dev',
    scope: 'Namespaced',
    names: { kind: 'PeprStore', plural: 'peprstores' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

async function startPepr(installed, certs, kubeconfig) {
  const folder = scratch({ 'package.json': { type: 'module' } });
  symlinkSync(dirname(resolve(installed)), join(folder, 'node_modules'));
  copyFileSync(new URL('pepr-module.js', import.meta.url), join(folder, 'index.js'));
  const port = await freePort();
  const { child, ready } = launch(process.execPath, ['index.js'], {
    cwd: folder,
    env: {
      PORT: port,
      KUBECONFIG: kubeconfig,
      NODE_ENV: 'production',
      PEPR_API_PATH: 'race',
      PEPR_WATCH_MODE: 'false',
      SSL_CERT_PATH: join(certs, 'tls.crt'),
      SSL_KEY_PATH: join(certs, 'tls.key'),
    },
  });
  const send = client(`https://127.0.0.1:${port}`, tlsOf(certs));
  await ready(async () => (await send('/healthz')).status === 200);
  return { pid: child.pid, send };
}

async function startBare(certs, review) {
  const port = await freePort();
  const { child, ready } = launch(process.execPath, [join(ROOT, 'test/bench/bare-server.js'), certs, port]);
  const send = client(`https://127.0.0.1:${port}`, tlsOf(certs));
  await ready(() => send('/', review));
  return { pid: child.pid, send };
}

/** With the defaults and managed fields that an apiserver adds. */
async function reviewOf(plane, containers, image) {
  const { json: object } = await plane.api('/api/v1/namespaces/default/pods?dryRun=All', podOf(containers, image));
  const request = {
    uid: 'race',
    operation: 'CREATE',
    kind: { group: '', version: 'v1', kind: 'Pod' },
    resource: { group: '', version: 'v1', resource: 'pods' },
    name: 'web',
    namespace: 'default',
    userInfo: { username: 'ann', groups: ['system:authenticated'] },
    object,
  };
  return Buffer.from(JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request }));
}

/** `installed` is the folder node_modules/pepr. */
export async function racePepr(installed) {
  const certs = await makeCertificates('bench');
  const plane = await startControlPlane({ crds: [STORE_CRD] });
  await plane.must(
    ['create', '-f', '-'],
    [namespace('pepr-system'), objectOf('v1', 'ServiceAccount', { name: 'default' })],
  );
  const files = exampleFiles();
  const folder = ownService(
    Object.fromEntries(Object.keys(RULES).map((name) => [`functions/${name}.ts`, files[`functions/${name}.ts`]])),
  );
  const serve = await startServe(folder, [`--cert-dir=${certs}`]);
  const ours = { pid: serve.child.pid, send: client(serve.url, tlsOf(certs, 'bench')) };
  const pepr = await startPepr(installed, certs, plane.kubeconfig);
  const [small, large, foreign] = [
    await reviewOf(plane, 1, OURS),
    await reviewOf(plane, 24, OURS),
    await reviewOf(plane, 1, 'foreign'),
  ];
  const bare = await startBare(certs, small);

  const table = {};
  for (const [name, peprPath] of Object.entries(RULES)) {
    const racers = [
      [ours, `/${name}`],
      [pepr, peprPath],
    ];
    for (const [{ send }, path] of racers) {
      const { allowed, patch = '' } = (await send(path, foreign)).json.response;
      if (allowed && !atob(patch).includes('log-shipper')) throw new Error(`${path} does not apply its rule.`);
    }
    racers.push([bare, '/']);
    for (const [{ send }, path] of racers)
      for (let count = 0; count < WARM_UP_REQUESTS; count++) await send(path, small);
    for (const body of [small, large]) {
      const cpu = racers.map(() => []);
      for (let count = 0; count < ROUNDS; count++)
        for (const [index, [server, path]] of racers.entries()) cpu[index].push((await round(server, path, body)).cpu);
      const [own, theirs, least] = cpu.map(median);
      table[`${name}, ${rounded(body.length / 1000, 0)} KB`] = {
        'CPU µs': rounded(own, 0),
        "Pepr's": rounded(theirs, 0),
        'CPU ×': rounded(theirs / own),
        'a bare server ×': rounded(theirs / least),
      };
    }
    const bundle = join(folder, 'dist/functions', name, 'index.js');
    const event = httpEvent(name, small.toString(), { declaration: { path: `/${name}` } });
    const cold = await coldStart(name, event, { bundle });
    table[`${name}, cold`] = { 'bundle KB': rounded(statSync(bundle).size / 1000, 0), 'cold +ms': cold['cold +ms'] };
  }
  return table;
}
