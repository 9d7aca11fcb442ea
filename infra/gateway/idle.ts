import type { Socket } from 'node:net';

/**
 * Ends a connection on which nothing has moved for between one and two periods. Node's `keepAliveTimeout` is exact, but
 * sets a new timer for every request, which is a twentieth of a small one's cost.
 */
export function closeWhenIdle(socket: Socket, periodMillis: number): void {
  let seen = 0;
  const timer = setInterval(() => {
    const moved = socket.bytesRead + socket.bytesWritten;
    if (moved === seen) socket.destroy();
    seen = moved;
  }, periodMillis);
  socket.once('close', () => clearInterval(timer));
}
