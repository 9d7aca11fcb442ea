import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { hashToken } from '../../shared/lambda/caller.js';
import { tokenPath } from '../../shared/lambda/routes.js';
import { caFiles, readCertificates, serverFiles, tokenFile } from '../certs/layout.js';
import { readText } from '../files/read-text.js';
import type { ClientConfig } from '../live/configurations.js';
import { hostOf } from '../live/host.js';
import { tokenPathsOf } from '../service/service.js';
import type { ClusterSettings, Settings } from '../settings/settings.js';
import { UsageError } from '../terminal/usage-error.js';
import { addressOf } from './ownership.js';

export interface EndpointFlags {
  cluster?: string;
  url?: string;
  tokenUrl?: string;
  caFile?: string;
  standby?: boolean;
}

/** Where the apiserver finds one server. For a Service, `url` has the name that it expects in the certificate. */
export interface Place {
  url: string;
  service?: { namespace: string; name: string; port: number };
}

const NOWHERE = 'https://portcullis.invalid';
/** `certs token` makes 32 random bytes, in base64url. */
const TOKEN_LENGTH = 43;
/** Also one that someone chose by hand, but no ordinary path that has a folder named t. */
const TOKEN_IN_PATH = /\/t\/[\w-]{20,}\//g;

export const withoutTokens = (text: string): string => text.replace(TOKEN_IN_PATH, '/t/<token>/');
export const holdsToken = (text: string): boolean => text.search(TOKEN_IN_PATH) >= 0;

function baseUrl(text: string, source: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' && !url.username && !url.search && !url.hash) return url.href.replace(/\/+$/, '');
  throw new UsageError(`${source} must be an https:// URL with no user, query or fragment.`);
}

export function standbyOf({ standby }: ClusterSettings): Place | undefined {
  if (!standby || 'url' in standby) return standby && { url: baseUrl(standby.url, 'standby.url') };
  const { namespace, name, port = 443 } = standby.service;
  return { url: `https://${name}.${namespace}.svc:${port}`, service: { namespace, name, port } };
}

const baseOf = ({ url, service }: Place) => addressOf(service ? { service } : { url });

/** Whether the server certificate in the certificate folder is for this host. */
export function isOwnServer(host: string, dir: string): boolean {
  const [served] = existsSync(serverFiles(dir).certificate) ? readCertificates(serverFiles(dir).certificate) : [];
  return Boolean(isIP(host) ? served?.checkIP(host) : served?.checkHost(host));
}

/** Where one cluster finds the webhooks: at the usual place, or with `--standby` at its standby. */
export class Endpoint {
  readonly url: string;
  /** Only the apiserver can reach it then. */
  readonly service: Place['service'];
  readonly isStandby: boolean;
  /** The usual place and the standby, whichever is in use. */
  readonly places: Place[];
  /** In PEM. Absent where the system's CAs vouch for the endpoint. */
  readonly ca: string | undefined;
  private readonly settings: Settings;
  private readonly cluster: ClusterSettings;
  private readonly tokenPlace: Place | undefined;

  constructor(settings: Settings, cluster: ClusterSettings, flags: EndpointFlags) {
    const { domain } = settings.aws;
    const usual: Place = { url: baseUrl(flags.url ?? `https://${domain?.name ?? '127.0.0.1:8443'}`, '--url') };
    const standby = standbyOf(cluster);
    const place = flags.standby ? standby : usual;
    if (!place) throw new UsageError(`The cluster ${cluster.name} has no standby: set standby.url or standby.service.`);
    this.settings = settings;
    this.cluster = cluster;
    this.url = place.url;
    this.service = place.service;
    this.isStandby = place === standby;
    this.places = standby ? [usual, standby] : [usual];

    // `serve` has both doors on one port. On AWS the token door is another API.
    const onAws = !this.isStandby && hostOf(this.url) === domain?.name;
    if (flags.tokenUrl && !this.isStandby) this.tokenPlace = { url: baseUrl(flags.tokenUrl, '--token-url') };
    else if (!onAws) this.tokenPlace = place;
    else if (domain?.tokenName) this.tokenPlace = { url: `https://${domain.tokenName}` };

    const { dir } = settings.certificates;
    const signedByUs = !onAws && (this.isStandby || !flags.url || isOwnServer(hostOf(this.url), dir));
    const caFile = flags.caFile ?? (signedByUs ? caFiles(dir).certificate : undefined);
    if (!flags.caFile && caFile && !existsSync(caFile)) {
      throw new UsageError(
        this.isStandby
          ? `${caFile} is missing. Give the CA of the standby's certificate with --ca-file.`
          : 'Say where the webhooks are: give --url, set aws.domain, or start `portcullis serve` once.',
      );
    }
    this.ca = caFile && readCertificates(caFile).join('');
  }

  /** Stands for any endpoint, where only the rest of a registration matters. */
  static nowhere(settings: Settings, cluster: ClusterSettings): Endpoint {
    return Endpoint.withoutToken(settings, cluster, { url: NOWHERE });
  }

  /** For a caller that has no use for the addresses at the token door, and perhaps no token. */
  static withoutToken(settings: Settings, cluster: ClusterSettings, flags: EndpointFlags): Endpoint {
    const endpoint = new Endpoint(settings, cluster, { ...flags, tokenUrl: NOWHERE });
    endpoint.token = () => '0'.repeat(TOKEN_LENGTH);
    return endpoint;
  }

  /** What each of the cluster's addresses at Portcullis starts with. */
  get bases(): string[] {
    return [...new Set([...this.places, ...(this.tokenPlace ? [this.tokenPlace] : [])].map(baseOf))];
  }

  usesToken(path: string): boolean {
    return tokenPathsOf(this.cluster).includes(path);
  }

  /** The explicit nulls matter: without them a patch or `kubectl apply` keeps the former webhook's CA, and every write fails. */
  clientConfig(path: string): ClientConfig {
    const place = this.usesToken(path) ? this.tokenPlace : this;
    if (!place) {
      const flag = '--token-url, the TokenDoorUrl of `sls info --verbose`';
      throw new UsageError(`${path} goes through the token door: give ${flag}.`);
    }
    const route = this.usesToken(path) ? tokenPath(path, this.token()) : path;
    // API Gateway's own host has a public certificate, whoever signed the domain's.
    const ca = hostOf(place.url).includes('.execute-api.') ? undefined : this.ca;
    const caBundle = ca ? Buffer.from(ca).toString('base64') : null;
    return place.service
      ? { url: null, caBundle, service: { ...place.service, path: route } }
      : { url: place.url + route, caBundle, service: null };
  }

  private token(): string {
    const file = tokenFile(this.settings.certificates.dir, this.cluster.name);
    const token = existsSync(file) ? readText(file).trim() : undefined;
    if (token && hashToken(token) === this.cluster.token?.sha256) return token;
    throw new UsageError(
      `${file} ${token ? 'is not the token whose hash is in the settings' : 'is missing'}. \`portcullis certs token --replace\` makes a new one.`,
    );
  }
}
