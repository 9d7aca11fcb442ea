/**
 * Whether Go can decode a binding's dependencies annotation, as Karmada's dependency distributor must.
 * `JSON.parse` decides the syntax. It cannot decide the types, for it keeps only the last of repeated members.
 */
import { endOfString, member } from '../../../kube/json.js';

/** `*` stands for any key. What a shape does not name may hold anything. */
type Shape = 'string' | readonly [Shape] | { readonly [member: string]: Shape };

/** Member names are in lower case, for Go matches them in any. */
const DEPENDENCIES: Shape = [
  {
    apiversion: 'string',
    kind: 'string',
    namespace: 'string',
    name: 'string',
    labelselector: {
      matchlabels: { '*': 'string' },
      matchexpressions: [{ key: 'string', operator: 'string', values: ['string'] }],
    },
  },
];

const MAX_DEPTH = 10_000;
const STARTS = { '"': 'a string', '[': 'a list', '{': 'an object' };

/** Go also folds the Kelvin sign to "k", as `toLowerCase` does, and the long s to "s". */
const fold = (name: string) => name.replaceAll('\u017f', 's').toLowerCase();

export function dependenciesProblem(json: string): string | undefined {
  try {
    JSON.parse(json);
  } catch {
    return 'must be JSON: a list of objects with apiVersion, kind, namespace, and name or labelSelector';
  }
  const open: (Shape | undefined)[] = [];
  let expected: Shape | undefined = DEPENDENCIES;
  for (let index = 0; index < json.length; index++) {
    const first = json[index] as string;
    if (first <= ' ' || first === ',') continue;
    let end = first === '"' ? endOfString(json, index) : index + 1;
    if (first === '"') {
      while ((json[end] as string) <= ' ') end++;
      if (json[end] === ':') {
        expected = shapeOfMember(open.at(-1), json.slice(index, end));
        index = end;
        continue;
      }
    }
    if (first === ']' || first === '}') open.pop();
    else {
      const start = expected === 'string' ? '"' : Array.isArray(expected) ? '[' : '{';
      if (expected && first !== 'n' && first !== start)
        return `must have ${STARTS[start]} at position ${index} of its JSON`;
      if (first === '[' || first === '{') open.push(expected);
      else if (first !== '"') while (end < json.length && !',]}'.includes(json[end] as string)) end++;
      if (open.length > MAX_DEPTH) return `may nest ${MAX_DEPTH} levels deep`;
    }
    const inside = open.at(-1);
    expected = Array.isArray(inside) ? inside[0] : undefined;
    index = end - 1;
  }
}

const shapeOfMember = (object: Shape | undefined, quotedName: string) =>
  object && ((member(object, fold(JSON.parse(quotedName))) ?? member(object, '*')) as Shape | undefined);
