const FLUSH_MILLIS = 50;

/** Writes lines to stdout a few times a second: a system call for each would be a tenth of a small request's cost. */
export function batchedLog(): { log(line: string): void; flush(): void } {
  let pending = '';
  const flush = () => {
    if (pending) process.stdout.write(pending);
    pending = '';
  };
  process.on('exit', flush);
  // A log reader that has gone away must not take the webhooks down with it.
  process.stdout.on('error', () => {});
  return {
    flush,
    log(line) {
      if (!pending) setTimeout(flush, FLUSH_MILLIS);
      pending += `${line}\n`;
    },
  };
}
