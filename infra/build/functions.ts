/** One bundle for each file in `functions/`. */
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, parse, resolve, sep } from 'node:path';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import { stringifyJson } from '../../shared/kube/json.js';
import { DEFAULT_DEPLOYMENT } from '../../shared/lambda/deployment.js';
import { CLUSTER_CLIENT_FILE, DEPLOYMENT_FILE } from '../../shared/lambda/host.js';
import { clusterNeeds, type Declaration } from '../../shared/review/declaration.js';
import { messageOf, UsageError } from '../terminal/usage-error.js';
import { cheapBuiltins } from './builtins.js';
import {
  type Catalog,
  catalogFile,
  functionFolder,
  importHandler,
  readCatalog,
  sourcesIn,
  stampOf,
} from './catalog.js';
import { declarationFaults } from './declaration-schema.js';
import { copyLazyModules, lazyModules } from './lazy-modules.js';
import { PACKAGE_ROOT } from './package-info.js';

/** The same for every function, so it is built once, with the package. */
export const CLUSTER_CLIENT = join(PACKAGE_ROOT, 'dist', CLUSTER_CLIENT_FILE);

const OUR_FOLDERS = ['shared', 'dist/lib/shared'].map((folder) => join(PACKAGE_ROOT, folder) + sep);
const isOurs = (file: string) =>
  OUR_FOLDERS.some((folder) => file.startsWith(folder)) || file.includes(join('node_modules/@middy/core/'));

export const BUNDLE: BuildOptions & { metafile: true } = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  mainFields: ['module', 'main'],
  minify: true,
  metafile: true,
  logLevel: 'silent',
  plugins: [cheapBuiltins()],
};

export async function buildFunctions(root: string): Promise<Catalog> {
  const sources = sourcesIn(root);
  const names = sources.map((file) => parse(file).name);
  const misnamed = sources.find(
    (file, index) => !/^[a-z][a-z\d-]*\.[jt]s$/.test(file) || names.indexOf(parse(file).name) !== index,
  );
  if (misnamed)
    throw new UsageError(`functions/${misnamed}: a function needs a name of its own, made of a-z, 0-9 and hyphens.`);
  const former = readCatalog(root);
  for (const { name } of former?.functions ?? []) {
    if (!names.includes(name)) rmSync(functionFolder(root, name), { recursive: true, force: true });
  }
  // Until this build has passed, the bundles are those of no sources.
  if (former) writeFileSync(catalogFile(root), JSON.stringify({ ...former, sources: [] }));

  const { metafile } = await build({
    ...BUNDLE,
    absWorkingDir: root,
    entryPoints: sources.map((file, index) => ({ in: join('functions', file), out: `${names[index]}/index` })),
    outdir: 'dist/functions',
    // Read only once a rule has thrown.
    sourcemap: 'external',
    sourcesContent: false,
    // Even to take in a module that Node has loaded costs a cold start up to a millisecond.
    plugins: [cheapBuiltins({ isOurs, defers: () => true }), lazyModules(isOurs)],
  }).catch((error) => {
    throw new UsageError(messageOf(error));
  });

  const functions: Catalog['functions'] = [];
  for (const name of names) {
    const folder = functionFolder(root, name);
    // `sls invoke local` finds no .mjs file, so it is index.js that must be a module.
    writeFileSync(join(folder, 'package.json'), '{"type":"module"}\n');
    writeFileSync(join(folder, DEPLOYMENT_FILE), stringifyJson(DEFAULT_DEPLOYMENT));
    copyLazyModules(metafile.outputs[`dist/functions/${name}/index.js`], folder);
    const declaration = await declarationOf(folder);
    if (clusterNeeds(declaration)) copyFileSync(CLUSTER_CLIENT, join(folder, CLUSTER_CLIENT_FILE));
    else rmSync(join(folder, CLUSTER_CLIENT_FILE), { force: true });
    functions.push({ name, declaration });
  }

  const catalog = { functions, sources, stamps: stampsOf(root, metafile) };
  mkdirSync(dirname(catalogFile(root)), { recursive: true });
  writeFileSync(catalogFile(root), JSON.stringify(catalog));
  return catalog;
}

async function declarationOf(folder: string): Promise<Declaration> {
  const fail = (problem: string) => new UsageError(`functions/${basename(folder)} ${problem}`);
  const handler = await importHandler({ folder }).catch((error) => {
    throw fail(`fails as it loads: ${messageOf(error)}`);
  });
  const declaration = handler?.webhook?.declaration;
  if (!declaration) throw fail('must have `export const handler = lambda(…)`. Helpers belong in another folder.');
  const faults = declarationFaults(declaration);
  if (faults.length > 0) throw fail(`is not declared rightly:\n${faults.map((fault) => `  ${fault}`).join('\n')}`);
  return declaration;
}

/** A library counts as one file, its package.json, so that looking for changes stays quick. */
function stampsOf(root: string, { inputs }: Metafile): Catalog['stamps'] {
  const files = Object.keys(inputs).filter((file) => !/^[a-z-]+:/.test(file));
  const watched = new Set(
    files.map((file) => file.replace(/^(.*node_modules\/(?:@[^/]+\/)?[^/]+\/).*/, '$1package.json')),
  );
  return Object.fromEntries([...watched].map((file) => [file, stampOf(resolve(root, file))]));
}
