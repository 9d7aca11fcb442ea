import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { isCollection, parseDocument } from 'yaml';
import type { Settings } from './settings.js';

/** Changes one member of the settings file, and keeps its comments and order, which js-yaml cannot. */
export function editSettings({ file }: Settings, path: string[], change: (former: unknown) => unknown): void {
  const document = parseDocument(existsSync(file) ? readFileSync(file, 'utf8') : '', {
    version: '1.1',
    intAsBigInt: true,
  });
  for (let depth = 0; depth < path.length; depth++) {
    const parent = path.slice(0, depth);
    if (isCollection(document.getIn(parent))) continue;
    if (depth === 0) document.contents = document.createNode({}) as never;
    else document.setIn(parent, document.createNode({}));
  }
  const former = document.getIn(path);
  document.setIn(path, document.createNode(change(isCollection(former) ? former.toJSON() : former)));
  writeFileSync(file, document.toString({ lineWidth: 0 }));
}

/** Where a cluster's own members are in the file. */
export function clusterPlace(settings: Settings, name: string): string[] {
  const stage = settings.stage ? ['stages', settings.stage] : [];
  if (!settings.named) return stage;
  const inStage = settings.stage && parseDocument(readFileSync(settings.file, 'utf8')).hasIn([...stage, 'clusters']);
  return [...(inStage ? stage : []), 'clusters', name];
}
