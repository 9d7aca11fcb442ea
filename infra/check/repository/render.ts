/** Runs the user's own helm and kustomize. */
import { execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { isObject, member } from '../../../shared/kube/json.js';
import { shellWord } from '../../terminal/shell.js';
import { UsageError } from '../../terminal/usage-error.js';
import { valuesIn } from '../reading/values.js';
import type { Input } from './input.js';
import type { Kustomization } from './kustomizations.js';
import { helmSourceOf, inChart } from './origin.js';
import { listAt, type Patch, patchAt } from './patches.js';

const ORIGIN = 'config.kubernetes.io/origin';

type Command = [program: string, ...words: string[]];

/** Runs the first of the commands that is installed. `shown` is what stands for their last word in a message. */
async function output(commands: Command[], shown: string): Promise<string> {
  for (const [program, ...words] of commands) {
    try {
      return (await promisify(execFile)(program, words, { maxBuffer: 2 ** 28 })).stdout;
    } catch (error) {
      const { code, stderr = '' } = error as { code: unknown; stderr?: string };
      if (code === 'ENOENT') continue;
      // From its first quote or bracket on, the tool's message may be a Secret's value.
      const said = /^error: *([^\n"'`[{]*)/im.exec(stderr)?.[1]?.trim();
      const command = [program, ...words.slice(0, -1), shown].map(shellWord).join(' ');
      throw new Error(`\`${command}\` failed${said ? ` (${said} …)` : ''}: run it to see why`);
    }
  }
  throw new UsageError(
    `--render needs ${commands.map(([program]) => program).join(' or ')} on the PATH, for ${shown}.`,
  );
}

export const renderedChart = (chart: string, namespace: string): Input => ({
  name: join(chart, 'Chart.yaml'),
  read: () => output([['helm', 'template', `--namespace=${namespace}`, resolve(chart)]], chart),
  sourceOf(document) {
    const source = helmSourceOf(document);
    return (source && inChart(chart, source)) ?? join(chart, 'Chart.yaml');
  },
});

export function renderedKustomization({ folder, file, content }: Kustomization, patches: () => Patch[]): Input {
  const origins = new WeakMap<object, string>();
  let wrapper = '';
  return {
    name: file,
    // kustomize tells where each object came from only if the outermost kustomization asks it to.
    async read() {
      wrapper = realpathSync(mkdtempSync(join(tmpdir(), 'portcullis-')));
      try {
        const asking = { resources: [relative(wrapper, realpathSync(folder))], buildMetadata: ['originAnnotations'] };
        writeFileSync(join(wrapper, 'kustomization.yaml'), JSON.stringify(asking));
        const words = [...(listAt(content, 'helmCharts').length > 0 ? ['--enable-helm'] : []), wrapper];
        return await output(
          [
            ['kustomize', 'build', ...words],
            ['kubectl', 'kustomize', ...words],
          ],
          folder,
        );
      } finally {
        rmSync(wrapper, { recursive: true });
      }
    },
    tidy(object) {
      const annotations = member(object.metadata, 'annotations');
      if (!isObject(annotations) || !isObject(object.metadata) || typeof annotations[ORIGIN] !== 'string') return;
      const { path, repo } = valuesIn(annotations[ORIGIN]).find(isObject) ?? {};
      if (typeof path === 'string' && !repo) origins.set(object, relative('.', resolve(wrapper, path)));
      delete annotations[ORIGIN];
      if (Object.keys(annotations).length === 0) delete object.metadata.annotations;
    },
    sourceOf: (_, object, path) =>
      (object && ((path.length > 1 && patchAt(patches(), object, path)?.file) || origins.get(object))) || file,
  };
}
