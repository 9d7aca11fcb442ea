import { isIP } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDuration } from '../../shared/kube/duration.ts';
import { isIpAddress, isStrictIPv6 } from '../../shared/kube/ip.ts';
import { parseJson, stringifyJson } from '../../shared/kube/json.ts';
import * as names from '../../shared/kube/names.ts';
import { formatQuantity, parseQuantity, sumIsNegative, toNanos } from '../../shared/kube/quantity.ts';
import { parseTime } from '../../shared/kube/time.ts';
import { parseHttpsUrl } from '../../shared/kube/url.ts';
import { controllerRuns, scheduleProblem } from '../../shared/rules/karmada/autoscaling/schedule.ts';
import { timeZone } from '../../shared/rules/karmada/autoscaling/time-zones.ts';
import { luaProblem } from '../../shared/rules/karmada/config/lua/parser.ts';
import { dependenciesProblem } from '../../shared/rules/karmada/work/dependencies.ts';
import { json, word } from './arbitraries.js';

const soup = (tokens, glue = '') =>
  fc.array(fc.constantFrom(...tokens), { maxLength: 14 }).map((parts) => parts.join(glue));
const LUA =
  'if then else end while do for in repeat until local function return break goto :: a b = , ; ( ) { } [ ] . : .. ... + - not "s" 1 1e -- [[ ]] \\ \n'.split(
    ' ',
  );

/** Each parser, the pieces of its language, and the text round a long run of one of them. */
const PARSERS = {
  quantity: [parseQuantity, [...'01.+-eEmKi ']],
  duration: [parseDuration, [...'019.+-hmsµ']],
  time: [parseTime, [...'019-:.TZ+'], ['2030-01-01T00:00:00.']],
  address: [isIpAddress, [...'01f:.%']],
  url: [parseHttpsUrl, [...'a1/:@[]%?#.', '%25'], ['https://', 'https://[::1%25']],
  schedule: [(text) => scheduleProblem(text) ?? controllerRuns(text), [...'*?01,-/LW# \t', 'MON'], ['* * * * ']],
  'time zone': [timeZone.test, ['UTC', 'Asia', '/', '.']],
  lua: [luaProblem, LUA.map((token) => `${token} `).concat('=', '[', '"\\', '.1'), ['x = ', 'x = "', 'x = [']],
  dependencies: [dependenciesProblem, [...'[]{},:1 ', '"name"', '"\\""', 'null']],
  ...Object.fromEntries(
    Object.entries(names).flatMap(([name, grammar]) => (grammar.test ? [[name, [grammar.test, [...'aA0-./*']]]] : [])),
  ),
};

test.each(Object.keys(PARSERS))('the parser of a %s throws on nothing', (name) => {
  const [parse, tokens, starts = []] = PARSERS[name];
  fc.assert(
    fc.property(
      fc.constantFrom('', ...starts),
      fc.oneof(soup(tokens), word),
      (start, text) => void expect(() => parse(start + text)).not.toThrow(),
    ),
  );
});

// No clock is read. At this length a pattern that backtracks quadratically would not end at all.
test.each(Object.keys(PARSERS))('the parser of a %s gets through half a million of any one piece', (name) => {
  const [parse, tokens, starts = []] = PARSERS[name];
  for (const start of ['', ...starts]) {
    for (const token of tokens) expect(() => parse(`${start}${token.repeat(500_000)}!`)).not.toThrow();
  }
});

test('JSON with a long integer gets through a million escapes or digits in a string', () => {
  for (const piece of ['\\\\', '\\"', '1', '1111111111111111 ']) {
    const text = `["${piece.repeat(1_000_000)}",9007199254740993]`;
    expect(stringifyJson(parseJson(text)) === text).toBe(true);
  }
});

test('JSON comes back as it went', () => {
  fc.assert(fc.property(json, (value) => void expect(parseJson(stringifyJson(value))).toEqual(value)));
});

const quantity = fc
  .tuple(
    fc.constantFrom('', '-'),
    fc.nat(99_999),
    fc.constantFrom('', '.', '.5', '.0009'),
    fc.constantFrom('', 'n', 'm', 'k', 'E', 'Ki', 'Ei', 'e-12', 'e40', 'e90'),
  )
  .map((parts) => parseQuantity(parts.join('')));

test('a quantity keeps its value in its canonical spelling', () => {
  fc.assert(
    fc.property(quantity, (value) => void expect(toNanos(parseQuantity(formatQuantity(value)))).toBe(toNanos(value))),
  );
});

test('the sign of a sum is that of the expanded sum, even where large terms cancel', () => {
  fc.assert(
    fc.property(fc.array(quantity), fc.array(quantity), (kept, cancelled) => {
      const terms = [...cancelled, ...kept, ...cancelled.map((term) => ({ ...term, coefficient: -term.coefficient }))];
      expect(sumIsNegative(terms)).toBe(kept.reduce((sum, term) => sum + toNanos(term), 0n) < 0n);
    }),
  );
});

test("times agree with Date's", () => {
  const date = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  fc.assert(
    fc.property(
      date,
      (value) => void expect(parseTime(value.toISOString())).toBe(BigInt(value.getTime()) * 1_000_000n),
    ),
  );
});

test("strict IPv6 agrees with Node's", () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.ipV6(), soup(['1', 'ffff', '', '0', '1.2.3.4', '00001'], ':')),
      (text) => void expect(isStrictIPv6(text)).toBe(isIP(text) === 6),
    ),
  );
});
