/** Go also reads an hour of one digit, a comma before the fraction, and offsets up to 24:60. */
const TIME = /^(\d{4})-(\d\d)-(\d\d)T(\d\d?):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([+-])(\d\d):(\d\d))$/;

/** Go's zero time, `0001-01-01T00:00:00Z`, which stands for "unset". */
export const ZERO_TIME = -62_135_596_800_000_000_000n;

/** An RFC 3339 time, in nanoseconds since 1970. */
export function parseTime(text: string): bigint | undefined {
  const match = TIME.exec(text);
  if (!match) return;
  const number = (group: number) => Number(match[group] ?? 0);
  const day = new Date(0);
  day.setUTCFullYear(number(1), number(2) - 1, number(3));
  if (day.getUTCMonth() !== number(2) - 1 || number(4) > 23 || number(9) > 24 || number(10) > 60) return;
  const offset = (match[8] === '-' ? -1 : 1) * (number(9) * 60 + number(10));
  const seconds = day.getTime() / 1000 + (number(4) * 60 + number(5) - offset) * 60 + number(6);
  return BigInt(seconds) * 1_000_000_000n + BigInt((match[7] ?? '').slice(0, 9).padEnd(9, '0'));
}

/** As Kubernetes stores times: UTC, in whole seconds. */
export const formatTime = (date: Date): string => `${date.toISOString().slice(0, 19)}Z`;

export const DAY_MILLIS = 86_400_000;

/** Whole days from now to a time in milliseconds since 1970; negative once it is past. */
export const daysUntil = (time: number): number => Math.floor((time - Date.now()) / DAY_MILLIS);
