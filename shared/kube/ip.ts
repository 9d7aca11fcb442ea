/** How an IPv4 octet and an IPv6 group may be written. */
interface Dialect {
  octet: RegExp;
  group: RegExp;
}

const STRICT: Dialect = { octet: /^(?:0|[1-9]\d{0,2})$/, group: /^[\da-f]{1,4}$/i };
const LENIENT: Dialect = { octet: /^\d+$/, group: /^0*[\da-f]{1,4}$/i };

function isIPv4(text: string, { octet }: Dialect): boolean {
  const parts = text.split('.', 5);
  return parts.length === 4 && parts.every((part) => octet.test(part) && Number(part) <= 255);
}

function isIPv6(text: string, dialect: Dialect): boolean {
  const tail = text.lastIndexOf(':') + 1;
  const hex = tail > 0 && isIPv4(text.slice(tail), dialect) ? `${text.slice(0, tail)}0:0` : text;
  const halves = hex.split('::', 3);
  const groups = halves.flatMap((half) => (half ? half.split(':', 9) : []));
  const fits = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
  return fits && groups.every((group) => dialect.group.test(group));
}

/** As Kubernetes reads addresses: unlike `net.isIP` it takes leading zeros, and no zone. */
export const isIpAddress = (text: string): boolean => isIPv4(text, LENIENT) || isIPv6(text, LENIENT);

/** As Go reads the address between a URL's brackets. */
export const isStrictIPv6 = (text: string): boolean => isIPv6(text, STRICT);
