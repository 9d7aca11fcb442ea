/**
 * Builds a service's own functions in another process, which runs this same file. A build loads the bundles to read
 * their declarations. In the server it would find the former ones in Node's module cache, and a rule that hangs or
 * exits as it loads would take every webhook with it.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { functionsIn } from '../build/fresh.js';
import { messageOf, UsageError } from '../terminal/usage-error.js';

/** By name, because the command's bundle has this code too. */
const THIS_FILE = fileURLToPath(new URL('build-apart.js', import.meta.url));
const LIMIT_SECONDS = 60;
const MAX_SAID = 100_000;
/** Says that the build came to its end, which an exit code that a rule may have chosen does not. */
const DONE = '\0built';

export async function buildApart(folder: string): Promise<void> {
  // One pipe only: more kinds of stream would slow Node's code for the webhooks' sockets by a twentieth, for good.
  const child = spawn(process.execPath, [THIS_FILE, folder], {
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: LIMIT_SECONDS * 1000,
    killSignal: 'SIGKILL',
  });
  let said = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-MAX_SAID);
  });
  await once(child, 'close');
  if (said.endsWith(DONE)) return;
  const cause = child.killed ? `takes more than ${LIMIT_SECONDS} s to load` : 'ends the process as it loads';
  throw new UsageError(said.trim() || `A file in functions/ ${cause}.`);
}

if (process.argv[1] === THIS_FILE) {
  const end = (words: string) => process.stderr.write(words, () => process.exit());
  functionsIn(process.argv[2] ?? '.').then(
    () => end(DONE),
    (error) => end(messageOf(error)),
  );
}
