import type { Declaration } from '../../shared/review/declaration.js';
import { UsageError } from '../terminal/usage-error.js';
import { buildApart } from './build-apart.js';
import { type FunctionEntry, readCatalog, sourcesIn } from './catalog.js';
import { functionsIn } from './fresh.js';
import { PACKAGE_ROOT } from './package-info.js';

/** The built-in functions, and the own ones of the service in this folder. An own one may replace its namesake. */
export async function availableFunctions(service: string | undefined): Promise<FunctionEntry[]> {
  const own = service && service !== PACKAGE_ROOT ? await functionsIn(service) : [];
  const builtIn = (await functionsIn(PACKAGE_ROOT, { prebuilt: true })).filter(({ name, declaration: { path } }) => {
    const namesake = own.find((entry) => entry.name === name);
    if (!namesake || namesake.declaration.path === path) return !namesake;
    throw new UsageError(
      `functions/${name} has the name of the built-in function for ${path}, which would then be served no more. Rename the file.`,
    );
  });
  const available = [...builtIn, ...own.map((entry) => ({ ...entry, own: true }))];
  for (const entry of available) {
    const twin = available.find((other) => other.declaration.path === entry.declaration.path);
    if (twin !== entry) throw new UsageError(`The functions ${twin?.name} and ${entry.name} have the same path.`);
  }
  return available;
}

/** As of the last build, if there was one. A rule that no longer builds must not stand in the way of, say, a revocation. */
export async function knownDeclarations(service: string | undefined): Promise<Declaration[]> {
  const builtIn = readCatalog(PACKAGE_ROOT)?.functions ?? [];
  const isOwn = service !== undefined && service !== PACKAGE_ROOT;
  if (isOwn && !readCatalog(service) && sourcesIn(service).length > 0) await buildApart(service).catch(() => {});
  const own = (isOwn && readCatalog(service)?.functions) || [];
  return [...builtIn, ...own].map(({ declaration }) => declaration);
}
