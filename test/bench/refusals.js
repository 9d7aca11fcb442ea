// Times 180 bindings that a quota holds back, one after another, 30 ms from a real apiserver, as karmada-scheduler
// retries them. Usage: node --import tsx test/bench/refusals.js [the bin/portcullis.js of another build]...
import { startServe } from '../support/https.ts';
import { BIN } from '../support/paths.ts';
import { cleanUp, freePort } from '../support/processes.ts';
import { BINDING, createQuotaSite, QUOTA } from '../support/quota-site.ts';
import { collectionOf, manifestOf, mergePatch, relay, untilInForce } from '../support/site.ts';

const HELD_BACK = 180;
const ONE_WAY = { delay: 15 };

const { site, plane } = await createQuotaSite(2 * ONE_WAY.delay);
const port = await freePort();
await relay([port], { port: site.port, ...ONE_WAY });

async function reads() {
  const counters = (await plane.api('/metrics')).text.match(
    /^apiserver_request_total.*"federatedresourcequotas".*"LIST".*/gm,
  );
  return (counters ?? []).reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

for (const [index, bin] of [BIN, ...process.argv.slice(2)].entries()) {
  const { child, exited } = await startServe(site.folder, [`--secure-port=${port}`], bin);
  await untilInForce(plane);
  const namespace = `full-${index}`;
  const bindings = collectionOf(BINDING, namespace);
  await plane.api('/api/v1/namespaces', { metadata: { name: namespace } });
  await plane.api(
    collectionOf(QUOTA, namespace),
    manifestOf(QUOTA, { metadata: { name: 'q' }, spec: { overall: { cpu: 0 } } }),
  );
  const names = Array.from({ length: HELD_BACK }, (_, number) => `b${number}`);
  for (const name of names)
    await plane.api(bindings, manifestOf(BINDING, { metadata: { name }, 'spec.clusters': undefined }));

  const [readsBefore, start] = [await reads(), performance.now()];
  for (const name of names) {
    const reply = await plane.api(
      `${bindings}/${name}`,
      { spec: { clusters: [{ name: 'east', replicas: 1 }] } },
      mergePatch,
    );
    if (reply.json.reason !== 'QuotaExceeded') throw new Error(`${name} was not held back: ${reply.text}`);
  }
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(
    `${bin}: ${HELD_BACK} refusals in ${seconds} s, with ${(await reads()) - readsBefore} reads of the quotas`,
  );
  child.kill('SIGKILL');
  await exited;
}
cleanUp();
