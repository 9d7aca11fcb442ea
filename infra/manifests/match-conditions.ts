import type { Registration } from '../../shared/review/declaration.js';

export const CHANGE_CONDITION = 'portcullis-reads-a-change';

/** A CEL condition that is false for an UPDATE which changes nothing that the validator reads. Needs Kubernetes 1.30. */
export function changeCondition(reads: NonNullable<Registration['reads']>): { name: string; expression: string } {
  // Optional indexing gives "none" for an absent member, where a plain one would be an error and fail the write.
  const at = (root: string, path: readonly string[]) => root + path.map((key) => `[?${JSON.stringify(key)}]`).join('');
  const changes = reads.map((path) => `${at('object', path)} != ${at('oldObject', path)}`);
  return { name: CHANGE_CONDITION, expression: ['request.operation != "UPDATE"', ...changes].join(' || ') };
}
