import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type FunctionEntry, functionFolder, readCatalog, sourcesIn, stampOf } from './catalog.js';

/** Whether no source has changed since the bundles were built. */
export function isFresh(root: string): boolean {
  const catalog = readCatalog(root);
  return (
    catalog?.sources.join() === sourcesIn(root).join() &&
    Object.entries(catalog.stamps).every(([file, stamp]) => stampOf(resolve(root, file)) === stamp)
  );
}

/** The functions of a service, or of this package, built first if a source has changed. */
export async function functionsIn(root: string, { prebuilt = false } = {}): Promise<FunctionEntry[]> {
  const hasSources = sourcesIn(root).length > 0;
  let catalog = hasSources || prebuilt ? readCatalog(root) : undefined;
  if (hasSources && !isFresh(root)) catalog = await (await import('./functions.js')).buildFunctions(root);
  return (catalog?.functions ?? []).map(({ name, declaration }) => {
    const example = join(root, 'examples', `${name}.json`);
    return {
      name,
      declaration,
      folder: functionFolder(root, name),
      example: existsSync(example) ? example : undefined,
    };
  });
}
