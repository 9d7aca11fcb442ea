/** `portcullis serve`: the functions behind the gateway, in one process that follows its files and ends cleanly. */
import { once } from 'node:events';
import { type AddressInfo, isIPv6, type Server } from 'node:net';
import type { Host } from '../../shared/lambda/host.js';
import { lineOf } from '../../shared/lambda/log-line.js';
import { Gateway } from '../gateway/gateway.js';
import { router } from '../gateway/router.js';
import { deploymentOf, type Service } from '../service/service.js';
import type { SettingsOptions } from '../settings/settings.js';
import { LiveCertificates, makeMissingCertificates, type TlsOptions, tlsFilesOf } from './certificates.js';
import { connectFromHere } from './credentials.js';
import { healthServer } from './health.js';
import { inspect } from './inspect.js';
import { LiveService, type Running } from './live-service.js';
import { batchedLog } from './log.js';
import { exitOnSignals } from './shutdown.js';

/** Without a host, it is on the webhooks' own address. */
export interface Address {
  host?: string;
  port: number;
}

export interface ServerOptions extends TlsOptions {
  settings: SettingsOptions;
  bindAddress: string;
  securePort: number;
  health?: Address;
  metrics?: Address;
  logHandshakes: boolean;
}

export interface Started {
  service: Service;
  certDir: string;
  /** Reaches it from this machine. */
  url: string;
}

const isWildcard = (address: string) => address === '0.0.0.0' || address === '::';
const doorsOf = ({ settings }: Service) => ({ tokenDoor: settings.clusters.some(({ token }) => token) });

export async function startServer(options: ServerOptions): Promise<Started> {
  const { bindAddress } = options;
  const listen = (server: Server, { host = bindAddress, port }: Address) =>
    once(server.listen(port, host), 'listening');
  const [requests, messages] = [batchedLog(process.stdout, lineOf), batchedLog<string>(process.stderr, String)];
  const say = messages.write;

  const live = new LiveService(options.settings);
  const first = await live.start();
  let { service } = first;
  let deployment = deploymentOf(service.settings);
  const host: Host = { deployment: () => deployment, connect: connectFromHere(() => deployment), log: requests.write };

  const tlsFiles = () => tlsFilesOf(options, service.settings);
  if (await makeMissingCertificates(tlsFiles(), service.settings, isWildcard(bindAddress) ? [] : [bindAddress]))
    console.error(`Made certificates in ${tlsFiles().dir}`);
  const certificates = new LiveCertificates(tlsFiles, options.tlsMinVersion);

  const gateway = new Gateway(router(first.handlers, host), certificates.current, doorsOf(service));
  if (options.logHandshakes)
    gateway.server.on('tlsClientError', (error) => say(`a handshake failed: ${error.message.trim()}`));
  if (options.metrics) {
    const metrics = new (await import('./metrics.js')).Metrics(
      () => service,
      () => certificates.current,
    );
    gateway.observer = (route, caller) => metrics.observe(route, caller);
    host.log = (entry) => {
      metrics.countDenial(entry);
      requests.write(entry);
    };
    await listen(metrics.server(), options.metrics);
  }
  await listen(gateway.server, { port: options.securePort });
  if (options.health)
    await listen(
      healthServer(() => !gateway.draining),
      options.health,
    );
  exitOnSignals(gateway, [requests, messages]);

  const use = (next: Running) => {
    service = next.service;
    deployment = deploymentOf(service.settings);
    gateway.useRoutes(router(next.handlers, host), doorsOf(service));
  };
  live.follow(first, { use, say, reloaded: (current) => inspect(current, say) });
  certificates.follow((tls) => gateway.useCertificates(tls), say);
  inspect(service, say);

  return { service, certDir: tlsFiles().dir, url: urlOf(gateway.server.address() as AddressInfo) };
}

function urlOf({ address, port }: AddressInfo): string {
  return `https://${isWildcard(address) ? '127.0.0.1' : isIPv6(address) ? `[${address}]` : address}:${port}`;
}
