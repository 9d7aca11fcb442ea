import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterEach, expect, test, vi } from 'vitest';
import { closeWhenIdle } from '../../infra/gateway/idle.ts';
import { onCleanUp } from '../support/processes.ts';

afterEach(() => vi.useRealTimers());

test('a connection lasts while bytes move either way, and ends after a whole period without any', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onCleanUp(() => server.close());
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1').resume();
  const [socket] = await once(server, 'connection');
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  closeWhenIdle(socket, 1000);

  for (const [from, to] of [
    [client, socket],
    [socket, client],
  ]) {
    from.write('x');
    await once(to, 'data');
    vi.advanceTimersByTime(1000);
    expect(socket.destroyed).toBe(false);
  }
  vi.advanceTimersByTime(1000);
  await once(client, 'close');
  expect(vi.getTimerCount()).toBe(0);
});
