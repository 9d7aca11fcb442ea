// Each function as Lambda runs it: its size, its cold start, its memory and its warm time.
import { cpSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { makeCertificates } from '../support/control-plane.ts';
import { httpEvent } from '../support/events.ts';
import { mockApiserver, mockSecretsManager } from '../support/mocks.ts';
import { bundleOf, exampleOf, FUNCTIONS } from '../support/paths.ts';
import { awsEnvironment, run, scratch, writeFiles } from '../support/processes.ts';
import { median, rounded } from './statistics.js';
import { range, WORKLOADS } from './workloads.js';

const COLD_PROCESS = fileURLToPath(new URL('cold-process.cjs', import.meta.url));
const COLD_RUNS = 15;
const DEFAULT_CLUSTER = { name: 'default', featureGates: {}, kubeconfig: 'none' };

/** Medians over fresh processes, each beside one with an empty handler. */
export async function coldStart(
  name,
  event,
  { deployment = { named: false, clusters: [DEFAULT_CLUSTER] }, env, runs = COLD_RUNS, bundle = bundleOf(name) } = {},
) {
  const folder = scratch({
    'event.json': event,
    'empty.mjs': "export const handler = async () => ({ statusCode: 200, body: '' });",
  });
  cpSync(dirname(bundle), folder, { recursive: true });
  writeFiles(folder, { 'deployment.json': { metricsName: 'bench', revokedSerials: [], ...deployment } });
  const measure = async (file) => {
    const { stderr } = await run(process.execPath, [COLD_PROCESS, join(folder, file), join(folder, 'event.json')], {
      env,
    });
    const result = JSON.parse(stderr);
    if (!result.answered) throw new Error(`${name} failed in the benchmark: ${result.start}`);
    return result;
  };
  const [own, empty] = [[], []];
  for (let count = 0; count < runs; count++) {
    own.push(await measure('index.js'));
    empty.push(await measure('empty.mjs'));
  }
  const of = (results, key) => median(results.map((result) => result[key]));
  return {
    'cold +ms': rounded(of(own, 'milliseconds') - of(empty, 'milliseconds')),
    'RSS +MiB': rounded(of(own, 'mebibytes') - of(empty, 'mebibytes')),
    'RSS MiB': rounded(of(own, 'mebibytes'), 0),
    refused: own[0].start.includes('"allowed":false'),
  };
}

async function warmMicroseconds(name, body) {
  const deployment = { metricsName: 'bench', named: false, clusters: [DEFAULT_CLUSTER], revokedSerials: [] };
  const invoke = (await import(bundleOf(name))).handler.on({ deployment: () => deployment, log() {} });
  const event = httpEvent(name, body);
  const rounds = [];
  for (let round = 0; round < 7; round++) {
    const start = performance.now();
    let calls = 0;
    for (; calls < 3 || performance.now() - start < 40; calls++) await invoke(event);
    rounds.push(((performance.now() - start) * 1000) / calls);
  }
  return median(rounds.slice(2));
}

export async function eachFunction() {
  const table = {};
  for (const { name } of FUNCTIONS) {
    const { 'RSS MiB': _, refused, ...cold } = await coldStart(name, httpEvent(name, exampleOf(name)));
    table[name] = {
      KB: rounded(statSync(bundleOf(name)).size / 1000, 0),
      ...cold,
      'warm µs': rounded(await warmMicroseconds(name, exampleOf(name))),
    };
  }
  return table;
}

export async function costlierColdStarts() {
  const certs = await makeCertificates('prod');
  const clientCert = { clientCertPem: readFileSync(join(certs, 'clusters/prod/client.crt'), 'utf8') };
  const apiserver = await mockApiserver(certs);
  const secrets = await mockSecretsManager(() => apiserver.kubeconfig());
  const options = {
    deployment: { named: true, clusters: [{ name: 'prod', featureGates: {}, kubeconfig: { secret: 'prod' } }] },
    env: awsEnvironment(secrets.url),
  };
  const start = (name) => coldStart(name, httpEvent(name, exampleOf(name), { clientCert }), options);
  return {
    'reads the certificate': await start('mutate-propagationpolicy'),
    'fetches a secret and calls a cluster': await start('validate-resourceinterpretercustomization'),
  };
}

export async function growth() {
  const table = {};
  for (const [title, make] of Object.entries(WORKLOADS)) {
    const row = {};
    for (const size of [30, 300, 3000]) {
      const { name, body } = make(size);
      row[`µs/KB at ${size}`] = rounded((await warmMicroseconds(name, body)) / (body.length / 1000));
      row['largest KB'] = rounded(body.length / 1000, 0);
    }
    table[title] = row;
  }
  return table;
}

/** Events just under Lambda's 6 MB: realistic ones, and the costliest that JSON allows. */
export async function largestRequests() {
  const LIMIT = 6_291_456;
  const smallest = (count) => {
    const review = exampleOf('validate-propagationpolicy');
    review.request.object.spec.resourceSelectors = range(Math.min(count, 999_000), () => ({}));
    return { name: 'validate-propagationpolicy', body: JSON.stringify(review) };
  };
  const table = {};
  for (const [title, make] of Object.entries({ ...WORKLOADS, 'a million empty selectors': smallest })) {
    const bytesAt = (size) => JSON.stringify(make(size).body).length;
    const { name, body } = make(Math.floor((0.97 * LIMIT * 5000) / bytesAt(5000)));
    const {
      'cold +ms': milliseconds,
      'RSS MiB': memory,
      refused,
    } = await coldStart(name, httpEvent(name, body), { runs: 1 });
    table[title] = {
      'event MB': rounded(JSON.stringify(body).length / 1e6),
      'cold ms': rounded(milliseconds, 0),
      'RSS MiB': memory,
      refused,
    };
  }
  return table;
}
