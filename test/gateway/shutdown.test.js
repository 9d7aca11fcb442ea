import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:https';
import { connect as connectTcp } from 'node:net';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { beforeAll, expect, test } from 'vitest';
import { batchedLog } from '../../infra/serve/log.ts';
import { makeCertificates } from '../support/control-plane.ts';
import { client, startServe, tlsOf } from '../support/https.ts';
import { BIN, exampleOf } from '../support/paths.ts';
import { freePort, inParallel, onCleanUp, until, writeFiles } from '../support/processes.ts';

const review = exampleOf('mutate-work');
let folder;
let tls;
beforeAll(async () => {
  const certs = await makeCertificates('default');
  folder = writeFiles(join(certs, '..'), { 'portcullis.yml': 'paths: [/mutate-work]' });
  tls = tlsOf(certs, 'default');
});

test('on SIGTERM it fails its probes first, and answers what is in flight and what still comes', async () => {
  const health = `127.0.0.1:${await freePort()}`;
  const server = await startServe(folder, [`--health-probe-bind-address=${health}`]);
  const probe = async (path) => (await fetch(`http://${health}${path}`)).status;
  expect([await probe('/healthz'), await probe('/readyz')]).toEqual([200, 200]);

  const slow = request(`${server.url}/mutate-work`, { method: 'POST', headers: { expect: '100-continue' }, ...tls });
  await once(slow, 'continue');
  server.child.kill('SIGTERM');
  await until(async () => (await probe('/readyz')) === 503);
  const send = client(server.url, tls);
  expect([await probe('/healthz'), (await send('/readyz')).status]).toEqual([200, 503]);
  expect(await send('/mutate-work', review)).toMatchObject({ status: 200, headers: { connection: 'close' } });

  const [response] = await once(slow.end(JSON.stringify(review)), 'response');
  expect(JSON.parse(await text(response)).response.allowed).toBe(true);
  expect(await server.exited).toBe(0);
  expect(server.lines()).toMatchObject([{ allowed: true }, { allowed: true }]);
});

test('kept-alive clients under load lose no request before they have moved on', async () => {
  const server = await startServe(folder);
  let answered = 0;
  await inParallel(8, 8, async () => {
    const send = client(server.url, tls);
    // Like a Service, each goes on sending for a little while after the server has begun to drain.
    for (let late = 0; late < 3; ) {
      const { status, headers } = await send('/mutate-work', review);
      expect(status).toBe(200);
      if (headers.connection === 'close') late++;
      if (++answered === 200) server.child.kill('SIGTERM');
    }
  });
  expect(await server.exited).toBe(0);
  expect(server.lines()).toHaveLength(answered);
});

test('neither silent connections nor a log that nobody reads keep it from ending', async () => {
  const port = await freePort();
  const child = spawn(process.execPath, [BIN, 'serve', `--secure-port=${port}`], { cwd: folder });
  onCleanUp(() => child.kill('SIGKILL'));
  const send = client(`https://127.0.0.1:${port}`, tls);
  await until(() => send('/readyz'), 90_000);
  await inParallel(2000, 8, () => send('/mutate-work', review));

  const silent = [connectTcp(port, '127.0.0.1'), connect({ port, host: '127.0.0.1', ...tls })];
  await Promise.all([once(silent[0], 'connect'), once(silent[1], 'secureConnect')]);
  for (const socket of silent) socket.on('error', () => {});
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('a log that nobody reads is bounded, and says how many lines it lost once it is read again', async () => {
  const stream = new PassThrough();
  const log = batchedLog(stream, String);
  for (let count = 0; count < 200; count++) {
    log.write('x'.repeat(100_000));
    log.flush();
  }
  expect(stream.writableLength).toBeLessThan(9_000_000);

  let read = '';
  stream.on('data', (chunk) => {
    read += chunk;
  });
  await until(() => read.endsWith('}\n'));
  const lines = read.trimEnd().split('\n');
  expect(JSON.parse(lines.pop()).droppedLines).toBe(200 - lines.length);
});
