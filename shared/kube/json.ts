/** JSON as Kubernetes writes it. An integer beyond 2^53 is a `bigint`; every other value is what `JSON.parse` gives. */

export type JsonObject = Record<string, unknown>;

/** A generated CRD nests about 50 deep; `JSON.stringify` overflows the stack at a few thousand. */
export const MAX_DEPTH = 2000;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** An own member, so that `constructor` and `__proto__` are names like any other. */
export const member = (holder: unknown, key: string): unknown =>
  isObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;

export function setMember(holder: object, key: string | number, value: unknown): void {
  if (key !== '__proto__') (holder as JsonObject)[key] = value;
  else Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Throws a `SyntaxError` or, past a limit, a `RangeError`. Neither message quotes the text, which may be secret. */
export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const position = / at position \d+/.exec((error as Error).message)?.[0] ?? '';
    throw new SyntaxError(text.trim() ? `is not valid JSON${position}` : 'is empty');
  }
  return hasRoundedNumber(value, 0) ? parseExactly(text) : value;
}

export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // Only a bigint gets here. A replacer is several times slower, so it is not paid for up front.
    const mark = crypto.randomUUID();
    return JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? mark + item : item)).replace(
      new RegExp(`"${mark}(-?\\d+)"`, 'g'),
      '$1',
    );
  }
}

/** One walk finds both excess depth and lost digits, and unlike a search of the text it never looks inside a string. */
function hasRoundedNumber(value: unknown, depth: number): boolean {
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) throw new RangeError('holds a number beyond the range of a 64-bit float');
    return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  }
  if (typeof value !== 'object' || value === null) return false;
  if (depth >= MAX_DEPTH) throw new RangeError(`is nested more than ${MAX_DEPTH} levels deep`);
  let found = false;
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item !== 'string' && hasRoundedNumber(item, depth + 1)) found = true;
  } else {
    for (const key in value) {
      const item = (value as JsonObject)[key];
      if (typeof item !== 'string' && hasRoundedNumber(item, depth + 1)) found = true;
    }
  }
  return found;
}

/** An escape, a quote, or a whole number of 16 digits or more. */
const TOKEN = /\\.|"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

/** Sends each long integer through `JSON.parse` as a string with a mark that no input can guess. */
function parseExactly(text: string): unknown {
  const mark = crypto.randomUUID();
  let inString = false;
  const marked = text.replace(TOKEN, (token) => {
    if (token === '"') inString = !inString;
    else if (!inString && !Number.isSafeInteger(Number(token))) return `"${mark}${token}"`;
    return token;
  });
  const revive = (value: unknown): unknown => {
    if (typeof value === 'string') return value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value;
    if (typeof value === 'object' && value !== null) {
      for (const key in value) setMember(value, key, revive((value as JsonObject)[key]));
    }
    return value;
  };
  return revive(JSON.parse(marked));
}
