/** The scripts that lead away from Portcullis. */
import type { AdmissionDeclaration } from '../../shared/review/declaration.js';
import { type Entry, keyOf } from '../live/configurations.js';
import { CONFIGURATIONS, type HookType } from '../live/resources.js';
import { shellWord } from '../terminal/shell.js';
import { ACCOUNT } from './account.js';
import { CONVERTER_PATH } from './conversion.js';
import { addressPath, giveBack, idOf, replacing, survey, UNMARKED, WAY_BACK } from './give-back.js';
import { OWN_PREFIX, type Owner, SERVICE_LABEL } from './ownership.js';
import { type Configuration, documentOf } from './registrations.js';
import { holding, KUBECTL, Script } from './script.js';
import type { SavedCrd, Snapshot } from './snapshot.js';

const pathOf = ({ clientConfig: { url, service } }: Entry) => (url ? new URL(url).pathname : service?.path);
const atEndpoint = ({ endpoints }: Owner) => endpoints.map((endpoint) => `${shellWord(`${endpoint}/`)}*`).join(' | ');

/** Writes the patches where `giveBack` looks for them: under the configuration that holds our entries now. */
function addPatches(script: Script, type: HookType, name: string, saved: Entry[], hooks: AdmissionDeclaration[]): void {
  for (const hook of hooks.filter(({ suite, type: own }) => own === type && suite.takeover?.[type] === name)) {
    const moved = hook.suite.takeover?.manner === 'moved';
    const id = idOf({ type, name: moved ? OWN_PREFIX + name : name });
    if (!moved) script.file(id, { metadata: UNMARKED, webhooks: saved });
    // A project's installers do not all name an entry alike.
    const former =
      saved.find((entry) => entry.name === hook.name) ?? saved.find((entry) => pathOf(entry) === hook.path);
    if (!former) continue;
    script.file(`${id}/${hook.name}`, {
      '$setElementOrder/webhooks': saved.map((entry) => ({ name: entry.name })),
      webhooks: replacing(former, hook.name),
    });
  }
}

/** The original may have been removed by a cut-over that had no way back at hand, or by hand. */
function recreate(script: Script, type: HookType, name: string, saved: Entry[]): void {
  script.ask(CONFIGURATIONS[type].kind, name, '{.metadata.name}');
  script.when(["''", script.create(script.file(`${type}-${name}`, documentOf(type, { name }, saved)))]);
}

function conversionPatch(script: Script, name: string, { conversion }: SavedCrd): string {
  const operation = { op: 'add', path: '/spec/conversion', value: conversion };
  return script.patch('crd', name, 'json', script.file(`crd-${name}-conversion`, [operation]));
}

/** Points a CRD's conversion back at the original, if it calls Portcullis. */
export function restoreConverter(script: Script, name: string, saved: SavedCrd, owner: Owner): void {
  script.ask('crd', name, addressPath(CONVERTER_PATH));
  script.when([atEndpoint(owner), conversionPatch(script, name, saved)]);
}

/** Brings back each retired version, after its converter. The others stay as they are, for they may have been upgraded. */
function restoreVersions(script: Script, name: string, saved: SavedCrd): void {
  for (const [index, version] of saved.versions.entries()) {
    if (version.storage) continue;
    const file = script.file(`crd-${name}-${version.name}`, [
      { op: 'add', path: `/spec/versions/${index}`, value: version },
    ]);
    script.ask('crd', name, '{range .spec.versions[*]}<{.name}>{end}');
    script.when(
      [`'' | ${holding(`<${version.name}>`)}`, ':'],
      ['*', `${conversionPatch(script, name, saved)}\n     ${script.patch('crd', name, 'json', file)}`],
    );
  }
}

/** `hooks` are all that there are, chosen or not: an earlier step may have registered any of them. */
export function rollBackScript(snapshot: Snapshot, owner: Owner, hooks: AdmissionDeclaration[]): Script {
  const script = new Script(WAY_BACK, 'Puts the webhooks back as they were before the cut-over.');
  survey(script, owner);
  // To delete entries that were never saved would leave their objects unchecked.
  const unsaved = new Map<string, Configuration>();
  for (const { type, suite } of hooks) {
    const original = suite.takeover?.[type];
    if (!original || keyOf({ type, name: original }) in snapshot.configurations) continue;
    const name = suite.takeover?.manner === 'moved' ? OWN_PREFIX + original : original;
    unsaved.set(idOf({ type, name }), { type, name, webhooks: [], shared: false });
  }
  giveBack(script, [...unsaved.values()]);
  for (const [key, saved] of Object.entries(snapshot.configurations)) {
    const [type, name] = key.split(' ') as [HookType, string];
    if (!saved) continue;
    addPatches(script, type, name, saved, hooks);
    if (hooks.some(({ suite: { takeover } }) => takeover?.[type] === name && takeover.manner === 'whole'))
      recreate(script, type, name, saved);
  }
  for (const [name, saved] of Object.entries(snapshot.crds)) {
    restoreConverter(script, name, saved, owner);
    restoreVersions(script, name, saved);
  }
  if (unsaved.size > 0) {
    const message = 'Some entries still call Portcullis, for the originals were never saved: run their own installer.';
    script.add('found=$survey');
    script.when([holding(...[...unsaved.keys()].map((id) => `${id} `)), `echo ${shellWord(message)} >&2; exit 1`]);
  }
  return script;
}

/** Deletes the objects of this name, unless their label says that they are another service's. */
function removeOwn(script: Script, { service }: Owner, kinds: string, name: string, ...flags: string[]): void {
  for (const selector of [`${SERVICE_LABEL}=${service}`, `!${SERVICE_LABEL}`]) {
    const which = ['--field-selector', `metadata.name=${name}`, '-l', selector, ...flags].map(shellWord).join(' ');
    script.add(`found=$(${KUBECTL} delete ${kinds} ${which} -o name)`);
    // In place of names it may print "No resources found", which reads as an error.
    script.when(['*/*', 'echo "$found"']);
  }
}

export const removeRights = (script: Script, owner: Owner): void =>
  removeOwn(script, owner, 'clusterrolebindings,clusterroles', ACCOUNT.name);

/** `crds` are those whose conversion Portcullis can take over. */
export function uninstallScript(owner: Owner, crds: string[]): Script {
  const script = new Script('uninstall', 'Removes what Portcullis added, its token included, but not the namespace.');
  const stop = script.stop(
    "the cluster still calls Portcullis in the original's place. First run roll-back.sh, or the original's installer.",
  );
  survey(script, owner);
  script.add('found=$survey');
  script.when([holding(...owner.originals.flatMap((name) => [`/${name} `, `/${OWN_PREFIX}${name} `])), stop]);
  for (const name of crds) {
    script.ask('crd', name, addressPath(CONVERTER_PATH));
    script.when([atEndpoint(owner), stop]);
  }
  giveBack(script, []);
  const { name, namespace } = ACCOUNT;
  removeRights(script, owner);
  removeOwn(script, owner, 'secrets,serviceaccounts', name, `--namespace=${namespace}`);
  // The namespace stays, for to delete it would also delete a standby and whatever else people keep in it.
  return script;
}
