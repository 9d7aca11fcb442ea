/** Controls, line separators and direction overrides: what lets text pose as something else in a terminal or a log. */
const UNPRINTABLE = /[^ -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/g;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

// A replace with a callback is slow even where nothing matches, and this runs for every log line and every fault.
export const printable = (text: string): string =>
  text.search(UNPRINTABLE) < 0 ? text : text.replace(UNPRINTABLE, escaped);

/** Long enough for any valid label key: a prefix of 253 characters, a slash and a name of 63. */
const MAX_SHOWN = 320;

export const shorten = (text: string): string => (text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text);

/** A user's text, fit for a message. */
export const quote = (text: string): string => printable(JSON.stringify(shorten(text)));

/** "a, b or c" */
export const either = (words: readonly string[]): string =>
  words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`;

/** Go's order of strings. JavaScript's own compares UTF-16 units, which puts emoji before U+E000 to U+FFFF. */
export function byCodePoint(left: string, right: string): number {
  let index = 0;
  while (index < left.length && left.charCodeAt(index) === right.charCodeAt(index)) index++;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}
