import type { Path } from './conditions/condition.js';
import { membersAskedBy } from './conditions/members.js';
import type { AdmissionDeclaration } from './declaration.js';

type Scope = Pick<AdmissionDeclaration, 'reads' | 'needed' | 'objectSelector' | 'onlyWithLabel'>;

/** No update changes these. */
const FIXED: Path[] = [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']];

const liesIn = (outer: Path, path: Path) => outer.every((key, index) => key === path[index]);

/**
 * What a validator `reads`, and what decides whether it runs at all. Else an object could be stored outside its
 * selector or its `onlyIf`, and then be brought under them unjudged.
 */
export function swayingMembers({ reads = [], needed, objectSelector, onlyWithLabel }: Scope): Path[] {
  const labels = [
    onlyWithLabel,
    ...Object.keys(objectSelector?.matchLabels ?? {}),
    ...(objectSelector?.matchExpressions ?? []).map((requirement) => requirement?.key),
  ].flatMap((key) => (key ? [['metadata', 'labels', key]] : []));
  const members = [...reads];
  for (const path of [...labels, ...membersAskedBy(needed, [])]) {
    if (path.length > 0 && ![...FIXED, ...members].some((known) => liesIn(known, path))) members.push(path);
  }
  return members;
}
