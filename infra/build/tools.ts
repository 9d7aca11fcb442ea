/**
 * The command and the Serverless plugin, each as one file, because Node spends more on finding a module than on skipping
 * code. What the source imports with `import()` still runs only when it is asked for.
 */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { cheapBuiltins } from './builtins.js';
import { BUNDLE } from './functions.js';
import { PACKAGE_ROOT } from './package-info.js';

const UNBUNDLED = /^(?:esbuild|@aws-sdk\/.*|@peculiar\/x509|reflect-metadata|proper-lockfile)$/;

/** Large, and of no use to most runs, so each is bundled into a file of its own. */
const APART = ['ajv', 'yaml', 're2js', 'prom-client', 'socks-proxy-agent'];

/** Taking in one of Node's modules costs each importer a pass over its members, and loads what those stand for. */
const DEFERRED = /^node:(?:fs|path|os|util|url|child_process|crypto|stream\/web|zlib)$/;

/** As `external` ones, these would be imported at the top of the file, and so loaded by every command. */
const requiredWhereUsed: Plugin = {
  name: 'required-where-used',
  setup(esbuild) {
    esbuild.onResolve({ filter: /^[@a-z]/ }, ({ path }) => {
      if (APART.includes(path)) return { path: `./${path}.cjs`, namespace: 'required' };
      return UNBUNDLED.test(path) ? { path, namespace: 'required' } : undefined;
    });
    esbuild.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('node:module').createRequire(PORTCULLIS_BUNDLE_URL)('${path}');`,
    }));
  },
};

const TOOL: BuildOptions = {
  ...BUNDLE,
  absWorkingDir: PACKAGE_ROOT,
  outdir: 'dist/tools',
  // Names and short lines keep a stack trace readable.
  minify: false,
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'external',
  logLevel: 'warning',
};

export async function buildTools(): Promise<void> {
  rmSync(join(PACKAGE_ROOT, 'dist/tools'), { recursive: true, force: true });
  await build({
    ...TOOL,
    entryPoints: APART.map((name) => ({ in: name, out: name })),
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    plugins: [],
  });
  await build({
    ...TOOL,
    entryPoints: {
      cli: 'infra/cli/main.ts',
      heap: 'infra/serve/heap.ts',
      plugin: 'infra/serverless/plugin.ts',
      'build-apart': 'infra/build/build-apart.ts',
    },
    // Written out, `import.meta` would make the stand-in an ES module.
    define: { PORTCULLIS_BUNDLE_URL: 'import.meta.url' },
    plugins: [
      // commander requires it for a kind of subcommand that is not used here.
      cheapBuiltins({ defers: (name) => DEFERRED.test(name), deferredHowever: ['node:child_process'] }),
      requiredWhereUsed,
    ],
  });
}
