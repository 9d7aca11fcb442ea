const NANOSECONDS: Record<string, bigint> = {
  ns: 1n,
  us: 1_000n,
  '\u00b5s': 1_000n,
  '\u03bcs': 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};

const TERM = /(\d*)(?:\.(\d*))?(ns|[u\u00b5\u03bcm]s|[smh])/y;

/** A Go duration such as `1h30m`, in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  if (/^[+-]?0$/.test(text)) return 0n;
  const negative = text.startsWith('-');
  const limit = negative ? 1n << 63n : (1n << 63n) - 1n;
  let total = 0n;
  TERM.lastIndex = negative || text.startsWith('+') ? 1 : 0;
  do {
    const [, whole = '', fraction = '', unit = ''] = TERM.exec(text) ?? [];
    const scale = NANOSECONDS[unit];
    // Twenty digits overflow before the point, and are less than a nanosecond after it.
    const significant = whole.replace(/^0+/, '');
    if (!scale || !(whole || fraction) || significant.length >= 20) return;
    const part = fraction.slice(0, 20);
    total += BigInt(significant) * scale + (BigInt(part) * scale) / 10n ** BigInt(part.length);
    if (total > limit) return;
  } while (TERM.lastIndex < text.length);
  return negative ? -total : total;
}
