/**
 * Builds a service's own functions in another process, which runs this same file. A build loads the bundles to read
 * their declarations. In the server it would find the former ones in Node's module cache, and a rule that hangs or
 * exits as it loads would take every webhook with it.
 */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { messageOf, UsageError } from '../terminal/usage-error.js';
import { functionsIn } from './fresh.js';
import { PACKAGE_ROOT } from './package-info.js';

/** By name, because the command's bundle has this code too. */
const THIS_FILE = join(PACKAGE_ROOT, 'dist/tools/build-apart.js');
const LIMIT_SECONDS = 60;
const MAX_SAID = 100_000;
/** Says that the build came to its end, which an exit code that a rule may have chosen does not. */
const DONE = '\0built';

export async function buildApart(folder: string): Promise<void> {
  // One pipe only: more kinds of stream would slow Node's code for the webhooks' sockets by a twentieth, for good.
  const child = spawn(process.execPath, [THIS_FILE, folder], { stdio: ['ignore', 'ignore', 'pipe'] });
  const limit = AbortSignal.timeout(LIMIT_SECONDS * 1000);
  let said = '';
  // A process that a rule has started may keep the pipe open, so its end is not waited for.
  await new Promise((resolve, reject) => {
    limit.onabort = resolve;
    child.on('close', resolve).on('error', reject);
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      said = said.slice(-MAX_SAID) + text;
      if (said.includes(DONE)) resolve(undefined);
    });
  });
  child.kill('SIGKILL');
  child.stderr.destroy();
  if (said.includes(DONE)) return;
  const cause = limit.aborted ? `takes more than ${LIMIT_SECONDS} s to load` : 'ends the process as it loads';
  throw new UsageError(said.trim() || `A file in functions/ ${cause}.`);
}

if (process.argv[1] === THIS_FILE) {
  const end = (words: string) => process.stderr.write(words, () => process.exit());
  functionsIn(process.argv[2] ?? '.').then(
    () => end(DONE),
    (error) => end(messageOf(error)),
  );
}
