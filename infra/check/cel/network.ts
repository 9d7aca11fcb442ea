/** Kubernetes' functions for addresses, networks and URLs. */
import { isIP, SocketAddress } from 'node:net';
import { addTo } from '../../../shared/kube/multimap.js';
import { withoutBrackets } from '../../live/host.js';
import { parseRequestUri, type Uri } from '../schema/uri.js';
import { fail, type Library } from './library.js';
import { Opaque } from './values.js';

class IP extends Opaque {
  /** Its canonical spelling. */
  readonly identity: string;
  /** As zeros and ones. */
  readonly bits: string;

  constructor(bits: string) {
    super();
    this.bits = bits;
    const groups = (size: number) =>
      (bits.match(new RegExp(`.{${size}}`, 'g')) ?? []).map((group) => Number.parseInt(group, 2));
    const long = groups(16)
      .map((group) => group.toString(16))
      .join(':');
    this.identity =
      bits.length === 32 ? groups(8).join('.') : new SocketAddress({ address: long, family: 'ipv6' }).address;
  }
}

const binary = (groups: string[], radix: number, size: number) =>
  groups.map((group) => Number.parseInt(group, radix).toString(2).padStart(size, '0')).join('');

/** Neither a zone nor an IPv4 address in IPv6's form is allowed. */
function ip(text: string): IP | undefined {
  if (!isIP(text) || text.includes('%')) return;
  const bitsOf = (part: string) =>
    part.includes('.') ? binary(part.split('.'), 10, 8) : part && binary([part], 16, 16);
  const [head = '', tail = ''] = text.split('::').map((half) => half.split(':').map(bitsOf).join(''));
  const bits = isIP(text) === 4 ? head : head + tail.padStart(128 - head.length, '0');
  return /^0{80}1{16}/.test(bits) ? undefined : new IP(bits);
}

class CIDR extends Opaque {
  readonly identity: string;
  readonly address: IP;
  readonly prefix: string;

  constructor(address: IP, length: number) {
    super();
    this.identity = `${address.identity}/${length}`;
    this.address = address;
    this.prefix = address.bits.slice(0, length);
  }

  contains({ bits }: IP): boolean {
    return bits.length === this.address.bits.length && bits.startsWith(this.prefix);
  }
}

function cidr(text: string): CIDR | undefined {
  const [, host = '', length] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = ip(host);
  return address && Number(length) <= address.bits.length ? new CIDR(address, Number(length)) : undefined;
}

const toIp = (value: string | IP) =>
  typeof value === 'string' ? (ip(value) ?? fail('a text is not an IP address')) : value;
const toCidr = (value: string | CIDR) =>
  typeof value === 'string' ? (cidr(value) ?? fail('a text is not a CIDR')) : value;
const within =
  (...networks: string[]) =>
  (address: IP) =>
    networks.some((network) => toCidr(network).contains(address));

const isUnspecified = ({ bits }: IP) => !bits.includes('1');
const isLoopback = within('127.0.0.0/8', '::1/128');
const isLinkLocalUnicast = within('169.254.0.0/16', 'fe80::/10');
const isForMany = within('224.0.0.0/4', 'ff00::/8', '255.255.255.255/32');

class URL extends Opaque {
  readonly identity: string;
  readonly uri: Uri;

  constructor(text: string) {
    super();
    this.identity = text;
    this.uri = parseRequestUri(text) ?? fail('a text is not a URL');
  }
}

function queryOf({ uri }: URL): Map<string, string[]> {
  const query = new Map<string, string[]>();
  for (const [key, value] of new URLSearchParams(uri.query)) addTo(query, key, value);
  return query;
}

export const network: Library = {
  types: { IP, CIDR, URL },
  functions: {
    'ip(string): IP': toIp,
    'isIP(string): bool': (text: string) => ip(text) !== undefined,
    'ip_isCanonical(string): bool': (text: string) => toIp(text).identity === text,
    'string(IP): string': ({ identity }: IP) => identity,
    'IP.family(): int': ({ bits }: IP) => (bits.length === 32 ? 4n : 6n),
    'IP.isUnspecified(): bool': isUnspecified,
    'IP.isLoopback(): bool': isLoopback,
    'IP.isLinkLocalUnicast(): bool': isLinkLocalUnicast,
    'IP.isLinkLocalMulticast(): bool': (address: IP) =>
      within('224.0.0.0/24')(address) || /^ff.2:/.test(address.identity),
    'IP.isGlobalUnicast(): bool': (address: IP) =>
      ![isUnspecified, isLoopback, isLinkLocalUnicast, isForMany].some((test) => test(address)),

    'cidr(string): CIDR': toCidr,
    'isCIDR(string): bool': (text: string) => cidr(text) !== undefined,
    'string(CIDR): string': ({ identity }: CIDR) => identity,
    'CIDR.ip(): IP': ({ address }: CIDR) => address,
    'CIDR.prefixLength(): int': ({ prefix }: CIDR) => BigInt(prefix.length),
    'CIDR.masked(): CIDR': ({ address, prefix }: CIDR) =>
      new CIDR(new IP(prefix.padEnd(address.bits.length, '0')), prefix.length),
    'CIDR.containsIP(dyn): bool': (outer: CIDR, inner: string | IP) => outer.contains(toIp(inner)),
    'CIDR.containsCIDR(dyn): bool': (outer: CIDR, inner: string | CIDR) =>
      outer.contains(toCidr(inner).address) && outer.prefix.length <= toCidr(inner).prefix.length,

    'url(string): URL': (text: string) => new URL(text),
    'isURL(string): bool': (text: string) => parseRequestUri(text) !== undefined,
    'URL.getScheme(): string': ({ uri }: URL) => uri.scheme,
    'URL.getHost(): string': ({ uri }: URL) => (uri.port ? `${uri.host}:${uri.port}` : uri.host),
    'URL.getHostname(): string': ({ uri }: URL) => withoutBrackets(uri.host),
    'URL.getPort(): string': ({ uri }: URL) => uri.port,
    'URL.getEscapedPath(): string': ({ uri }: URL) => uri.path.replace(/[^%[\]]+/g, encodeURI),
    'URL.getQuery(): map': queryOf,
  },
};
