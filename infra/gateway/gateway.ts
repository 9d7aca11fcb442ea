/** API Gateway's stand-in: mutual TLS in front, payload 2.0 events behind. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { SecureContextOptions } from 'node:tls';
import type { APIGatewayProxyStructuredResultV2 as HttpReply } from 'aws-lambda';
import type { Caller } from '../../shared/lambda/caller.js';
import { plainReply } from '../../shared/lambda/reply.js';
import { Bodies } from './bodies.js';
import { eventOf } from './event.js';
import { closeWhenIdle } from './idle.js';
import { type Peer, Peers } from './peers.js';
import type { Route, Router } from './router.js';

/** Longer than kube-apiserver's 90 s. Were this side to hang up first, a write that raced it would fail. */
const IDLE_MILLIS = 120_000;
/** Twice the longest that an apiserver waits for a webhook. A body that takes longer only holds memory. */
const UPLOAD_MILLIS = 60_000;

const NO_CERTIFICATE = plainReply(403, 'a client certificate from the CA is required');
const NO_ROUTE = plainReply(404, 'no webhook has this method and path');
const FUNCTION_FAILED = plainReply(500, 'the function failed');
const DRAINING = plainReply(503, 'draining');

/** `ca` has one PEM certificate in each item. */
export type GatewayTls = SecureContextOptions & { cert: string; ca: string[] };

export interface Doors {
  /** A handshake then needs no certificate, and it is each request that is refused for the lack of one. */
  tokenDoor: boolean;
}

/** Is told of each request to a function. What it returns is told the answer's status, or nothing if the caller left. */
export type Observer = (route: Route, caller: Caller | undefined) => ((status?: number) => void) | undefined;

type Send = (reply: HttpReply) => void;

export class Gateway {
  readonly server: Server;
  /** While it is set, the probe fails and every answer ends its connection. */
  draining = false;
  /** Requests that await their answer. */
  inFlight = 0;
  /** Grows with every known caller's request and every new connection, so that a pause in the traffic can be seen. */
  arrivals = 0;
  observer: Observer | undefined;
  private route: Router;
  private readonly peers: Peers;
  // Apart, because a token shows in the apiserver's errors, and whoever has seen one must not crowd out the clusters.
  private readonly bodies = { certificate: new Bodies(), token: new Bodies() };

  constructor(route: Router, tls: GatewayTls, { tokenDoor }: Doors) {
    this.route = route;
    const timeouts = { keepAliveTimeout: 0, requestTimeout: UPLOAD_MILLIS };
    const options = { ...tls, ...timeouts, requestCert: true, rejectUnauthorized: !tokenDoor };
    this.server = createServer(options, (request, response) => this.handle(request, response));
    this.server.on('connection', () => this.arrivals++);
    this.server.on('secureConnection', (socket) => closeWhenIdle(socket, IDLE_MILLIS));
    this.peers = new Peers(this.server, tls.ca);
  }

  useRoutes(route: Router, { tokenDoor }: Doors): void {
    this.route = route;
    // Node reads this anew for each connection.
    Object.assign(this.server, { rejectUnauthorized: !tokenDoor });
  }

  /** Throws, and changes nothing, if the key does not fit the certificate. */
  useCertificates(tls: GatewayTls): void {
    this.server.setSecureContext(tls);
    this.peers.cas = [...tls.ca];
  }

  private handle(request: IncomingMessage, response: ServerResponse): void {
    const peer = this.peers.of(request.socket);
    const send = ({ statusCode = 500, headers, body = '' }: HttpReply) => {
      if (this.draining || this.peers.isStale(peer) || !request.complete) response.shouldKeepAlive = false;
      response.writeHead(statusCode, { ...headers, 'content-length': Buffer.byteLength(body) }).end(body);
    };
    const route = this.route(request.method ?? '', request.url ?? '');
    const byToken = route?.token !== undefined;
    const certificate = byToken ? undefined : this.peers.certificateOf(peer);

    if (!byToken && !certificate) send(NO_CERTIFICATE);
    else if (!route) send(NO_ROUTE);
    else if (this.draining && route.target.declaration.type === 'probe') send(DRAINING);
    else this.answer(route, route.target.callerOf(route.token, certificate), request, peer, send);
  }

  private answer(route: Route, caller: Caller | undefined, request: IncomingMessage, peer: Peer, send: Send): void {
    const observed = this.observer?.(route, caller);
    if (caller) this.arrivals++;
    this.inFlight++;
    const finish = (reply?: HttpReply) => {
      this.inFlight--;
      if (reply) send(reply);
      observed?.(reply?.statusCode);
    };
    const whole = (body: string, release?: () => void) =>
      this.invoke(route, request, body, peer, (reply) => {
        release?.();
        finish(reply);
      });
    const bodies = this.bodies[route.token === undefined ? 'certificate' : 'token'];
    if (caller) bodies.read(request, { whole, refused: finish, abandoned: finish });
    // The function words the refusal and logs it, and needs no body for that.
    else whole('');
  }

  private invoke(route: Route, request: IncomingMessage, body: string, peer: Peer, send: Send): void {
    // Asked again, for a CA may have been retired while the body was on its way.
    const certificate = route.token === undefined ? this.peers.certificateOf(peer) : undefined;
    route.target.invoke(eventOf(request, route, body, certificate)).then(
      (reply) => send(reply as HttpReply),
      () => send(FUNCTION_FAILED),
    );
  }
}
