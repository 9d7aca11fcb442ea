import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { decodeBody } from '../review/codec.js';
import type { Webhook } from '../review/webhook.js';
import { certifiedCaller, Stranger, tokenCaller } from './caller.js';
import { DEFAULT_DEPLOYMENT } from './deployment.js';
import { type Exchange, openExchange } from './exchange.js';
import { type Host, lambdaHost } from './host.js';
import { failed, judge } from './judge.js';
import { logLine } from './log-line.js';
import { plainReply, type Reply, reply } from './reply.js';

/** Takes an API Gateway payload 2.0 event, which must pass a door, or a bare review, which is judged as a dry run. */
export type Invoke = (event: unknown, context?: Partial<Context>) => Promise<Reply>;

export interface Handler extends Invoke {
  webhook: Webhook;
  /** The same function in another place than Lambda. */
  on(host: Host): Invoke;
}

/** A webhook in, a Lambda handler out. */
export function lambda(webhook: Webhook): Handler {
  const on = (host: Host) => pipeline(webhook, host);
  return Object.assign(on(lambdaHost), { webhook, on });
}

function pipeline(webhook: Webhook, host: Host): Invoke {
  const { declaration } = webhook;
  type Step = middy.MiddlewareFn<Exchange, Reply, Error, Context>;

  const identifyCaller: Step = ({ event: exchange }) => {
    const { door, http } = exchange;
    if (door === 'bare') exchange.caller = { cluster: DEFAULT_DEPLOYMENT.clusters[0] };
    else if (door === 'token')
      exchange.caller = tokenCaller(http?.pathParameters?.token, declaration, host.deployment());
    else exchange.caller = certifiedCaller(http?.requestContext?.authentication?.clientCert, host.deployment());
  };

  const decodeReview: Step = ({ event: exchange }) => {
    if (declaration.type === 'probe') return;
    exchange.review = decodeBody(
      exchange.body,
      declaration.type === 'conversion' ? 'ConversionReview' : 'AdmissionReview',
    );
  };

  async function applyRule(exchange: Exchange): Promise<Reply> {
    const { review, caller } = exchange;
    if (!caller) throw new Stranger('the caller was not identified');
    exchange.verdict = review?.request
      ? await judge(webhook, host, exchange, review.request, caller.cluster)
      : (review?.refusal ?? {});
    return reply(exchange);
  }

  const failClosed: Step = (request) => {
    const { event: exchange, error } = request;
    if (error instanceof Stranger) {
      exchange.failure = error.message;
      request.response = plainReply(403, error.message);
    } else {
      exchange.verdict = failed(error, exchange);
      request.response = exchange.review ? reply(exchange) : plainReply(500, 'the webhook failed: its log tells where');
    }
  };

  const writeLog = ({ event: exchange }: { event: Exchange }) => {
    // `sls invoke local` prints the answer on stdout, where a log line would spoil it for a pipe.
    if (exchange.door === 'bare') host.log(logLine(exchange, declaration, undefined), 'stderr');
    else host.log(logLine(exchange, declaration, host.deployment().metricsName), 'stdout');
  };

  // middy's own timer knows only Lambda's deadline. The apiserver's comes sooner, and `judge` keeps it.
  const run = middy(applyRule, { timeoutEarlyInMillis: 0, requestEnd: writeLog })
    .before(identifyCaller)
    .before(decodeReview)
    .onError(failClosed);
  return (event, context) => run(openExchange(event, context ?? {}, declaration), context as Context);
}
