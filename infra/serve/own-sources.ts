import { join, resolve } from 'node:path';
import { buildApart } from '../build/build-apart.js';
import { readCatalog, sourcesIn } from '../build/catalog.js';
import { isFresh } from '../build/fresh.js';
import { PACKAGE_ROOT } from '../build/package-info.js';
import { stateOf } from './watch.js';

/** A service's own rules, and the files that they are made of. */
export class OwnSources {
  private folder: string | undefined;
  private imported: string[] = [];

  /** Brings the bundles up to date, or throws and says why not. */
  async build(folder: string | undefined): Promise<void> {
    this.folder = folder === PACKAGE_ROOT ? undefined : folder;
    if (!folder || this.entryFiles().length === 0) return;
    if (!isFresh(folder)) await buildApart(folder);
    this.imported = Object.keys(readCatalog(folder)?.stamps ?? {}).map((file) => resolve(folder, file));
  }

  state(): string {
    return stateOf([...this.entryFiles(), ...this.imported]);
  }

  private entryFiles(): string[] {
    const { folder } = this;
    try {
      return folder ? sourcesIn(folder).map((file) => join(folder, 'functions', file)) : [];
    } catch {
      // The folder cannot be listed, which loading the service will report.
      return [];
    }
  }
}
