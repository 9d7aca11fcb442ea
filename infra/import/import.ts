/** Writes what an original's flags and image stand for into one cluster's settings. */
import { valueAt } from '../../shared/kube/json.js';
import { loadService, webhooksOf } from '../service/service.js';
import { clusterPlace, editSettings } from '../settings/edit.js';
import { pickCluster, type SettingsOptions } from '../settings/settings.js';
import { suitesIn } from '../settings/suite-settings.js';
import { UsageError } from '../terminal/usage-error.js';
import { originalsIn, type Statement } from './original-flags.js';
import { releaseIn } from './original-release.js';

const ASK_DOCTOR = '`portcullis doctor --preflight --kubeconfig` compares it with the CRDs.';

export interface Imported {
  file: string;
  cluster: string;
  written: Statement[];
  /** What could not be told, a sentence each. */
  doubts: string[];
}

/** `text` is the original's Deployment, or its command line. */
export async function importSettings(text: string, options: SettingsOptions, name?: string): Promise<Imported> {
  const service = await loadService(options);
  const cluster = pickCluster(service.settings, name);
  const originals = originalsIn(text, suitesIn(webhooksOf(service, cluster).map(({ declaration }) => declaration)));
  const statements = originals.flatMap((original) => original.statements);

  const doubts: string[] = [];
  for (const { suite, program, images } of originals) {
    if (!suite.releases) continue;
    const { setting, usual } = suite.releases;
    const told = releaseIn(images, program, suite.releases);
    if ('release' in told) statements.push([[setting], told.release]);
    else doubts.push(`${setting} stays at ${cluster[setting] ?? usual}, because ${told.doubt}. ${ASK_DOCTOR}`);
  }

  const [extra] = statements.find(([path, value]) => value === undefined && valueAt(cluster, path) !== undefined) ?? [];
  if (extra) throw new UsageError(`The original runs without ${extra.join('.')}. First take it out of the settings.`);
  const written = statements.filter(([, value]) => value !== undefined);
  for (const [path, value] of written) {
    await editSettings(options, (settings) => ({
      path: [...clusterPlace(settings, cluster.name), ...path],
      change: () => value,
    }));
  }
  return { file: service.settings.file, cluster: cluster.name, written, doubts };
}
