/** API Gateway's stand-in: mutual TLS in front, payload 2.0 events behind. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { SecureContextOptions, TLSSocket } from 'node:tls';
import type { APIGatewayEventClientCertificate, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import { plainReply } from '../../shared/lambda/reply.js';
import { clientCertificateOf, eventOf } from './event.js';
import type { Router } from './router.js';

/** API Gateway's own limit. A function refuses less than this, and with a proper review. */
const MAX_BODY_BYTES = 10 * 1024 * 1024;

/** Longer than kube-apiserver's 90 s. Were this side to hang up first, a write that raced it would fail. */
const KEEP_ALIVE_MILLIS = 120_000;

interface Peer {
  certificate?: APIGatewayEventClientCertificate;
  /** The TLS settings under which it shook hands. */
  tls: SecureContextOptions;
}

export class Gateway {
  readonly server: Server;
  draining = false;
  private tls: SecureContextOptions;
  private readonly route: Router;
  private readonly peers = new WeakMap<object, Peer>();

  /** With `tokenDoor` a handshake needs no certificate, and it is each request that is refused for the lack of one. */
  constructor(route: Router, tls: SecureContextOptions, { tokenDoor }: { tokenDoor: boolean }) {
    this.route = route;
    this.tls = tls;
    const options = { ...tls, requestCert: true, rejectUnauthorized: !tokenDoor, keepAliveTimeout: KEEP_ALIVE_MILLIS };
    this.server = createServer(options, (request, response) => this.handle(request, response));
    this.server.prependListener('secureConnection', (socket: TLSSocket) => {
      this.peers.set(socket, { certificate: clientCertificateOf(socket), tls: this.tls });
    });
  }

  /** Throws, and changes nothing, if the key does not fit the certificate. */
  useCertificates(tls: SecureContextOptions): void {
    this.server.setSecureContext(tls);
    this.tls = tls;
  }

  /** Resolves once the requests in flight are answered. */
  drain(): Promise<void> {
    this.draining = true;
    return new Promise((resolve) => this.server.close(() => resolve()));
  }

  private handle(request: IncomingMessage, response: ServerResponse): void {
    const peer = this.peers.get(request.socket);
    const send = ({ statusCode = 500, headers, body = '' }: APIGatewayProxyStructuredResultV2) => {
      // After a reload, each connection is asked to shake hands again: its CA may no longer be trusted.
      if (this.draining || peer?.tls !== this.tls || !request.complete) response.shouldKeepAlive = false;
      response.writeHead(statusCode, { ...headers, 'content-length': Buffer.byteLength(body) }).end(body);
    };
    const match = this.route(request.method ?? '', request.url ?? '');
    const certificate = match?.token === undefined ? peer?.certificate : undefined;
    const atDoor = certificate !== undefined || match?.token !== undefined;
    if (!atDoor || !match) {
      send(
        atDoor
          ? plainReply(404, 'no webhook has this method and path')
          : plainReply(403, 'a client certificate from the CA is required'),
      );
      return;
    }

    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
    });
    request.on('end', () => {
      if (size > MAX_BODY_BYTES)
        return send(plainReply(413, `the request body is larger than ${MAX_BODY_BYTES} bytes`));
      const body = (chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks, size)).toString();
      match.invoke(eventOf(request, match, body, certificate)).then(
        (reply) => send(reply as APIGatewayProxyStructuredResultV2),
        () => send(plainReply(500, 'the function failed')),
      );
    });
  }
}
