import { buffer } from 'node:stream/consumers';
import { readText, textOf } from '../files/read-text.js';
import { importSettings } from '../import/import.js';
import { UsageError } from '../terminal/usage-error.js';
import type { SettingsFlags } from './flags.js';

export async function importFlags(source: string, flags: SettingsFlags & { cluster?: string }): Promise<void> {
  if (source === '-' && process.stdin.isTTY) throw new UsageError("Give a file, or pipe the original's Deployment in.");
  const text = source === '-' ? textOf(await buffer(process.stdin)) : readText(source);
  const { file, cluster, written, doubts } = await importSettings(text, flags, flags.cluster);
  for (const [path, value] of written) console.log(`${path.join('.')}: ${value}`);
  console.error(`Wrote these to ${file}, for the cluster ${cluster}. Deploy to put them in force.`);
  for (const doubt of doubts) console.error(doubt);
}
