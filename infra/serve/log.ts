import type { Writable } from 'node:stream';

const FLUSH_MILLIS = 50;
/** About 30,000 requests' lines. */
const MAX_UNREAD_BYTES = 8 * 1024 * 1024;

export interface Log<Entry = never> {
  write(entry: Entry): void;
  /** Resolves once the reader has taken every line, which may be never. */
  flush(): Promise<void>;
}

/**
 * Writes lines a few times a second: a system call for each would be a tenth of a small request's cost.
 * A reader that stalls or goes away must not take the webhooks down, so it loses lines, and is told how many.
 */
export function batchedLog<Entry>(stream: Writable, lineOf: (entry: Entry) => string): Log<Entry> {
  let pending: Entry[] = [];
  let dropped = 0;
  const writePending = () => {
    if (pending.length > 0) stream.write(`${pending.map(lineOf).join('\n')}\n`);
    pending = [];
  };
  process.on('exit', writePending);
  stream.on('error', () => {});
  stream.on('drain', () => {
    if (dropped > 0) stream.write(`${JSON.stringify({ time: Date.now(), droppedLines: dropped })}\n`);
    dropped = 0;
  });
  return {
    write(entry) {
      if (stream.writableLength > MAX_UNREAD_BYTES) {
        dropped++;
        return;
      }
      if (pending.push(entry) === 1) setTimeout(writePending, FLUSH_MILLIS);
    },
    flush() {
      writePending();
      return new Promise((resolve) => stream.write('', () => resolve()));
    },
  };
}
