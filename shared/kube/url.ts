import { isStrictIPv6 } from './ip.js';

/** The parts of an `https:` URL, still escaped. */
export interface HttpsUrl {
  /** Absent without `@`. */
  user?: string;
  /** Absent without `//`. */
  authority?: string;
  host: string;
  port: string;
  query: string;
  fragment: string;
}

const BAD_ESCAPE = /%(?![\da-f]{2})/i;
const BAD_IN_USER = /[^\w.~!$&'()*+,;=:%@-]/;
const BAD_IN_HOST = /[^\w.~!$&'()*+,;=:\]<>"%\u0080-\uffff-]/;
const ESCAPED_ASCII = /%(?!25)[0-7]/;

function cut(text: string, at: number): [before: string, after: string] {
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}

/** Parses as Go's `net/url` does. The WHATWG `URL` trims and repairs, and so accepts much that a controller cannot use. */
export function parseHttpsUrl(text: string): HttpsUrl | undefined {
  const [reference, fragment] = cut(text, text.indexOf('#'));
  if (BAD_ESCAPE.test(fragment) || /[^ -~\u0080-\uffff]/.test(reference) || !/^https:/i.test(reference)) return;
  const afterScheme = reference.slice('https:'.length);
  const [rest, query] = cut(afterScheme, afterScheme.indexOf('?'));
  if (rest.startsWith('/') && BAD_ESCAPE.test(rest)) return;
  if (!rest.startsWith('//')) return { host: '', port: '', query, fragment };

  const authority = cut(rest, rest.indexOf('/', 2))[0].slice(2);
  const at = authority.lastIndexOf('@');
  const user = at < 0 ? undefined : authority.slice(0, at);
  const address = parseAddress(authority.slice(at + 1));
  if (address && !BAD_IN_USER.test(user ?? '')) return { user, authority, ...address, query, fragment };
}

function parseAddress(text: string): { host: string; port: string } | undefined {
  const colon = text.lastIndexOf(':');
  const bracketed = text.startsWith('[');
  const [host, port] = cut(text, bracketed && colon < text.lastIndexOf(']') ? -1 : colon);
  const valid = bracketed
    ? host.endsWith(']') && isZonedIPv6(host.slice(1, -1))
    : !BAD_IN_HOST.test(host) && !ESCAPED_ASCII.test(host);
  if (valid && !/\D/.test(port)) return { host, port };
}

function isZonedIPv6(text: string): boolean {
  const start = text.indexOf('%25');
  if (start < 0) return isStrictIPv6(text);
  // An escape in a zone may stand for an ASCII host character, "[", "%" or a space.
  const zone = text.slice(start + 3).replace(/%([\da-f]{2})/gi, (_, hex: string) => {
    const character = String.fromCharCode(Number.parseInt(hex, 16));
    return character === '[' || character === ' ' ? '-' : character > '~' ? '/' : character;
  });
  return zone !== '' && !BAD_IN_HOST.test(zone) && isStrictIPv6(text.slice(0, start));
}
