import type { Field } from './field.js';
import { checkAnnotations, checkLabels, type StringMap } from './labels.js';
import { dnsLabel, dnsSubdomain, type Grammar, labelKey } from './names.js';
import { parseTime } from './time.js';

type Optional<T> = { [K in keyof T]?: T[K] | null };
type List<T> = (T | null | undefined)[];

export type Metadata = Optional<{
  name: string;
  generateName: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  generation: number | bigint;
  creationTimestamp: string;
  deletionTimestamp: string;
  deletionGracePeriodSeconds: number | bigint;
  labels: StringMap;
  annotations: StringMap;
  finalizers: List<string>;
  ownerReferences: List<Optional<{ apiVersion: string; kind: string; name: string; uid: string; controller: boolean }>>;
  managedFields: List<Optional<{ manager: string; operation: string; fieldsType: string; subresource: string }>>;
}>;

export function checkMetadata(
  metadata: Field<Metadata>,
  { names = dnsSubdomain, namespaced = true }: { names?: Grammar; namespaced?: boolean } = {},
): void {
  const prefix = metadata.at('generateName');
  // The apiserver appends a suffix, so a final hyphen is fine. It masks the character before the hyphen too.
  if (prefix.text && !names.test(prefix.text.replace(/.-$/s, 'a'))) prefix.invalid(`must start ${names.expected}`);
  if (metadata.at('name').notEmpty()) metadata.at('name').matches(names);

  const namespace = metadata.at('namespace');
  if (namespaced && namespace.notEmpty()) namespace.matches(dnsLabel);
  if (!namespaced && namespace.text) namespace.forbidden('this kind is cluster-scoped');

  metadata.at('generation').inRange(0);
  checkLabels(metadata.at('labels'));
  checkAnnotations(metadata.at('annotations'));
  checkOwners(metadata);
  checkFinalizers(metadata);
  checkManagedFields(metadata);
}

function checkOwners(metadata: Field<Metadata>): void {
  let controllers = 0;
  for (const owner of metadata.at('ownerReferences').items()) {
    const apiVersion = owner.at('apiVersion');
    if (!/^(?:[^/]*\/)?[^/]+$/.test(apiVersion.text)) apiVersion.invalid('must be "version" or "group/version"');
    for (const key of ['kind', 'name', 'uid'] as const) owner.at(key).notEmpty();
    if (/^\/?v1$/.test(apiVersion.text) && owner.at('kind').text === 'Event')
      owner.invalid('an Event cannot own anything');
    if (owner.at('controller').value && ++controllers > 1)
      owner.at('controller').invalid('an earlier owner is the controller');
  }
}

function checkFinalizers(metadata: Field<Metadata>): void {
  const finalizers = metadata.at('finalizers');
  for (const finalizer of finalizers.items()) finalizer.matches(labelKey);
  if (finalizers.value?.includes('orphan') && finalizers.value.includes('foregroundDeletion')) {
    finalizers.invalid('may hold "orphan" or "foregroundDeletion", not both');
  }
}

function checkManagedFields(metadata: Field<Metadata>): void {
  for (const entry of metadata.at('managedFields').items()) {
    entry.at('operation').oneOf(['Apply', 'Update']);
    entry.at('fieldsType').oneOf(['', 'FieldsV1']);
    const manager = entry.at('manager');
    if (Buffer.byteLength(manager.text) > 128) manager.tooLong('may take 128 bytes');
    if (/[^ -~]/.test(manager.text) && /(?! )[\p{C}\p{Z}]/u.test(manager.text)) manager.invalid('must be printable');
    if (Buffer.byteLength(entry.at('subresource').text) > 256) entry.at('subresource').tooLong('may take 256 bytes');
  }
}

export function checkMetadataUpdate(metadata: Field<Metadata>, old: Field<Metadata>): void {
  const unchanged = (field: Field<unknown>, same: boolean) => same || field.invalid('cannot be changed');
  for (const key of ['name', 'namespace', 'uid'] as const) {
    unchanged(metadata.at(key), metadata.at(key).text === old.at(key).text);
  }
  for (const key of ['creationTimestamp', 'deletionTimestamp'] as const) {
    unchanged(metadata.at(key), parseTime(metadata.at(key).text) === parseTime(old.at(key).text));
  }
  const grace = metadata.at('deletionGracePeriodSeconds');
  unchanged(grace, grace.value === old.at('deletionGracePeriodSeconds').value);

  metadata.at('resourceVersion').notEmpty();
  const generation = old.at('generation').value ?? 0;
  if ((metadata.at('generation').value ?? 0) < generation)
    metadata.at('generation').invalid(`must be at least ${generation}`);

  if (!old.at('deletionTimestamp').present) return;
  const held = new Set(old.at('finalizers').value);
  for (const finalizer of metadata.at('finalizers').items()) {
    if (!held.has(finalizer.text)) finalizer.forbidden('cannot be added to an object that is being deleted');
  }
}
