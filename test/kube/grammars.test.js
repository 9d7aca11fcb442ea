import { expect, test } from 'vitest';
import { parseDuration } from '../../shared/kube/duration.ts';
import { isIpAddress } from '../../shared/kube/ip.ts';
import { MAX_DEPTH, parseJson, stringifyJson } from '../../shared/kube/json.ts';
import * as names from '../../shared/kube/names.ts';
import { formatQuantity, parseQuantity } from '../../shared/kube/quantity.ts';
import { parseTime, ZERO_TIME } from '../../shared/kube/time.ts';

const grammars = { ...names };

test.each([
  ['dnsLabel', ['a', '0-9', 'a'.repeat(63)], ['', '-a', 'a-', 'A', 'a.b', 'a\n', 'a'.repeat(64)]],
  ['dns1035Label', ['a0'], ['0a']],
  ['dnsSubdomain', ['a.b--c', 'a'.repeat(253)], ['a.', '.a', 'a..b', 'a-.b', 'a'.repeat(254)]],
  ['wildcardSubdomain', ['*.a'], ['*', '*a.b', 'a.*']],
  ['fullyQualifiedName', ['a.b', 'a.b.', '192.0.2.1'], ['a', 'a.', `${'a'.repeat(64)}.b`]],
  ['labelKey', ['A_b.c', 'example.com/A'], ['/a', 'a/', 'a/b/c', 'Example.com/a', '_a', 'a'.repeat(64)]],
  ['labelValue', ['', 'v1.2'], ['a b', 'a/b', 'é']],
  ['portName', ['http-2'], ['80', 'a--b', 'a'.repeat(16)]],
  ['pathSegment', ['', '...', 'a b'], ['.', '..', 'a/b', '%']],
  [
    'containerResourceName',
    ['cpu', 'hugepages-2Mi', 'a.io/gpu', 'requests.kubernetes.io/a'],
    ['gpu', 'requests.a.io/gpu', `${'a'.repeat(245)}/gpu`],
  ],
])('%s', (name, good, bad) => {
  expect([...good, ...bad].filter(grammars[name].test)).toEqual(good);
});

test('IP addresses are read as Kubernetes reads them', () => {
  const good = ['192.000.002.001', '::', '1:2:3:4:5:6:7::', '::ffff:192.0.2.1', '0000ffff::1'];
  const bad = [
    '',
    '1.2.3',
    '1.2.3.256',
    '0x1.2.3.4',
    'fe80::1%eth0',
    '1::2::3',
    ':::',
    '1:2:3:4:5:6:7:8::',
    '1.2.3.4::',
    '10000::',
  ];
  expect([...good, ...bad].filter(isIpAddress)).toEqual(good);
});

test.each([
  [0.5, '500m'],
  ['1000m', '1'],
  ['1000', '1k'],
  ['1234.5', '1234500m'],
  ['1024Mi', '1Gi'],
  ['1.5Ki', '1536'],
  ['1.0005Ki', '1024512m'],
  ['1e-1', '100e-3'],
  ['1E3', '1e3'],
  ['1E', '1E'],
  ['1000E', '1000E'],
  ['0.1n', '1n'],
  ['-1e-400', '-1e-9'],
  [' Ki ', '0'],
  ['16Ei', '9223372036854775807'],
  ['1e2000000000', '100e1999999998'],
  ['0.0001Ki', '102400u'],
])('the quantity %j is spelled %s', (given, canonical) => {
  expect(formatQuantity(parseQuantity(given))).toBe(canonical);
});

test('these are no quantities', () => {
  expect(
    ['', 'Ei', 'e-10', '1\n', '1K', '1ki', '1e', '1e1.5', '1 Mi', true, `1e${'9'.repeat(19)}`, '1'.repeat(5000)].filter(
      parseQuantity,
    ),
  ).toEqual([]);
});

test('durations are read to the nanosecond', () => {
  const durations = ['-0', '1h30m', '.5s', '5.s', '1s1µs', '2562047h47m16.854775807s', '-9223372036854775808ns'];
  expect(durations.map(parseDuration)).toEqual([
    0n,
    5_400_000_000_000n,
    500_000_000n,
    5_000_000_000n,
    1_000_001_000n,
    2n ** 63n - 1n,
    -(2n ** 63n),
  ]);
  expect(['', '+', '1', '00', '1d', '1 s', '.s', '1m-1s', '9223372036854775808ns'].map(parseDuration)).toEqual(
    Array(9).fill(undefined),
  );
});

test('times are instants', () => {
  expect(['0001-01-01T00:00:00Z', '1970-01-01T1:00:00,5+01:00'].map(parseTime)).toEqual([ZERO_TIME, 500_000_000n]);
  const bad = [
    '2030-01-01',
    '2030-01-01t00:00:00z',
    '2030-02-29T00:00:00Z',
    '2030-01-01T24:00:00Z',
    '2030-01-01T00:00:60Z',
  ];
  expect(bad.map(parseTime)).toEqual(bad.map(() => undefined));
});

test('JSON keeps long integers, and leaves digits in strings and fractions alone', () => {
  const text =
    '{"a":"\\\\","__proto__":[9223372036854775807,-9007199254740993],"b":"x\\":12345678901234567890","c":0.12345678901234568}';
  const value = parseJson(text);
  expect(Object.entries(value)[1]).toEqual(['__proto__', [2n ** 63n - 1n, -(2n ** 53n) - 1n]]);
  expect(stringifyJson(value)).toBe(text);
});

test('JSON at the greatest depth goes in and out, long integer and all', () => {
  const text = `${'['.repeat(MAX_DEPTH)}9007199254740993${']'.repeat(MAX_DEPTH)}`;
  expect(stringifyJson(parseJson(text))).toBe(text);
  expect(() => parseJson(`[${text}]`)).toThrow('levels deep');
});
