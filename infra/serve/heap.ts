/**
 * Keeps the heap of `serve` and `audit` near the size of what is alive in it. Left alone, V8 lets garbage pile up in
 * step with the machine's memory, and they leave nothing else behind. The command runs this before any other code.
 */
import { setFlagsFromString } from 'node:v8';

const YOUNG_GENERATION = '--max-semi-space-size=8';

/** From Node 22.15 on. It replaces the program, and keeps the process's id and its standard streams. */
const { execve } = process as { execve?(file: string, words: string[], env: object): never };

const isChosen = /semi.space/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
// Windows has no such call, and a process manager's channel would not outlast it.
const canRestart = process.platform !== 'win32' && !process.channel;

// V8 reads this flag only as it starts.
if (canRestart && !isChosen) {
  const words = [process.argv0, YOUNG_GENERATION, ...process.execArgv, ...process.argv.slice(1)];
  execve?.(process.execPath, words, process.env);
}

// The old generation is collected once it has grown by a third, rather than fourfold.
setFlagsFromString('--heap-growing-percent=30');
// So little survives a scavenge that to share the work costs more than to do it.
setFlagsFromString('--no-parallel-scavenge');
