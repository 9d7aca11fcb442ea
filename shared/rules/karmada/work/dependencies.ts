/**
 * Whether Go can decode a binding's dependencies annotation, as Karmada's dependency distributor must.
 * `JSON.parse` decides the syntax. It cannot decide the types, for it keeps only the last of repeated members.
 */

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
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"\s*:?|[[\]{}]|[^\s,"[\]{}]+/g;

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
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    const container = open.at(-1);
    if (token === ']' || token === '}') {
      open.pop();
    } else if (token.endsWith(':')) {
      const members = (container ?? {}) as Record<string, Shape>;
      const name = fold(JSON.parse(token.slice(0, -1)));
      expected = members[Object.hasOwn(members, name) ? name : '*'];
      continue;
    } else {
      const opener = expected === 'string' ? '"' : Array.isArray(expected) ? '[' : '{';
      if (expected && token !== 'null' && token[0] !== opener) {
        return `must have ${{ '"': 'a string', '[': 'a list', '{': 'an object' }[opener]} at position ${index} of its JSON`;
      }
      if ((token === '[' || token === '{') && open.push(expected) > MAX_DEPTH)
        return `may nest ${MAX_DEPTH} levels deep`;
    }
    const inside = open.at(-1);
    expected = Array.isArray(inside) ? inside[0] : undefined;
  }
}
