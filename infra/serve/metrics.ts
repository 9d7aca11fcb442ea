/** Prometheus metrics. Those of controller-runtime keep its names, labels and buckets, so that dashboards go on working. */
import { X509Certificate } from 'node:crypto';
import { createServer, type Server } from 'node:http';
import { Counter, collectDefaultMetrics, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import type { Caller } from '../../shared/lambda/caller.js';
import { normalizeSerial } from '../../shared/lambda/deployment.js';
import type { LogEntry } from '../../shared/lambda/log-line.js';
import { type Door, doorOf, shadowPath } from '../../shared/lambda/routes.js';
import type { GatewayTls, Observer } from '../gateway/gateway.js';
import type { Route } from '../gateway/router.js';
import type { Service } from '../service/service.js';

/** Never the path that was asked for, which may hold a token. A shadow refuses nothing, and so counts apart. */
const webhookLabel = (path: string, door: Door) => (door === 'shadow' ? shadowPath(path) : path);

export class Metrics {
  private readonly registry = new Registry();
  private readonly requests = new Counter({
    name: 'controller_runtime_webhook_requests_total',
    help: 'Requests that were answered, by HTTP status. A denial travels as 200.',
    labelNames: ['webhook', 'code'],
    registers: [this.registry],
  });
  private readonly inFlight = new Gauge({
    name: 'controller_runtime_webhook_requests_in_flight',
    help: 'Requests that await their answer.',
    labelNames: ['webhook'],
    registers: [this.registry],
  });
  private readonly latency = new Histogram({
    name: 'controller_runtime_webhook_latency_seconds',
    help: "The time from a request's headers to its answer.",
    labelNames: ['webhook'],
    buckets: exponentialBuckets(1e-8, 10, 12),
    registers: [this.registry],
  });
  private readonly denials = new Counter({
    name: 'portcullis_denials_total',
    help: 'Reviews that were refused, by the code in the review. 500 means that the webhook failed.',
    labelNames: ['webhook', 'cluster', 'code'],
    registers: [this.registry],
  });
  private readonly expiry = new Gauge({
    name: 'portcullis_certificate_expiry_timestamp_seconds',
    help: "When a certificate ends: the server's, each trusted CA's, and the one that each cluster last showed.",
    labelNames: ['certificate', 'serial', 'cluster'],
    registers: [this.registry],
  });
  private readonly lastShown = new Map<string, number>();
  private readonly service: () => Service;
  private readonly tls: () => GatewayTls;

  constructor(service: () => Service, tls: () => GatewayTls) {
    this.service = service;
    this.tls = tls;
    collectDefaultMetrics({ register: this.registry });
  }

  observe({ routeKey, target: { declaration } }: Route, caller: Caller | undefined): ReturnType<Observer> {
    if (caller?.expires) this.lastShown.set(caller.cluster.name, caller.expires);
    if (declaration.type === 'probe') return undefined;
    const webhook = webhookLabel(declaration.path, doorOf(routeKey, declaration));
    const start = performance.now();
    this.inFlight.inc({ webhook });
    return (code) => {
      this.inFlight.dec({ webhook });
      if (code === undefined) return;
      this.requests.inc({ webhook, code });
      this.latency.observe({ webhook }, (performance.now() - start) / 1000);
    };
  }

  /** From a function's log entry, which is also where CloudWatch finds it. */
  countDenial({ fields: { path, door, cluster, code } }: LogEntry): void {
    if (code !== undefined) this.denials.inc({ webhook: webhookLabel(path, door), cluster, code });
  }

  server(): Server {
    return createServer(async (request, response) => {
      if (!/^\/metrics(?:\?|$)/.test(request.url ?? '')) return response.writeHead(404).end('try /metrics');
      this.refresh();
      response.setHeader('content-type', this.registry.contentType).end(await this.registry.metrics());
    });
  }

  /** Takes in what a reload may have changed. */
  private refresh(): void {
    const { functions, settings } = this.service();
    // `rate` misses the first event of a series that did not exist before it.
    for (const { declaration } of functions.filter(({ declaration }) => declaration.type !== 'probe')) {
      for (const code of [200, 500]) this.requests.inc({ webhook: declaration.path, code }, 0);
      this.inFlight.inc({ webhook: declaration.path }, 0);
    }

    this.expiry.reset();
    const setExpiry = (certificate: string, pem: string) => {
      const { serialNumber, validTo } = new X509Certificate(pem);
      this.expiry.set({ certificate, serial: normalizeSerial(serialNumber) }, Date.parse(validTo) / 1000);
    };
    const { cert, ca } = this.tls();
    setExpiry('server', cert);
    for (const pem of ca) setExpiry('ca', pem);
    for (const { name } of settings.clusters) {
      const expires = this.lastShown.get(name);
      if (expires) this.expiry.set({ certificate: 'client', cluster: name }, expires / 1000);
    }
  }
}
