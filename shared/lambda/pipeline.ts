/** The middy middlewares that every function has. What each learns goes into the context's `exchange`. */
import type middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { offlineCluster, unreachableCluster } from '../review/cluster.js';
import { decodeBody } from '../review/codec.js';
import type { Declaration } from '../review/declaration.js';
import { run, type Surroundings, verdictOnError } from '../review/runner.js';
import type { Verdict } from '../review/verdict.js';
import type { Webhook } from '../review/webhook.js';
import { type Caller, certifiedCaller, Stranger, tokenCaller } from './caller.js';
import { DEFAULT_DEPLOYMENT } from './deployment.js';
import type { Exchange } from './exchange.js';
import type { Host } from './host.js';
import { plainReply, type Reply, reply } from './reply.js';

export type PipelineContext = Context & { exchange: Exchange };
export type Middleware = middy.MiddlewareObj<unknown, Reply, Error, PipelineContext>;

function callerOf({ door, http }: Exchange, declaration: Declaration, host: Host): Caller {
  if (door === 'bare') return { cluster: DEFAULT_DEPLOYMENT.clusters[0] };
  if (door === 'token') return tokenCaller(http?.pathParameters?.token, declaration, host.deployment());
  return certifiedCaller(http?.requestContext?.authentication?.clientCert, host.deployment());
}

/** Answers a stranger at once, so that no later middleware runs, not even one for errors. */
export const identifyCaller = (declaration: Declaration, host: Host): Middleware => ({
  before({ context: { exchange } }) {
    try {
      exchange.caller = callerOf(exchange, declaration, host);
    } catch (error) {
      const isStranger = error instanceof Stranger;
      exchange.failure = isStranger ? error.message : verdictOnError(error, false).failure;
      return isStranger ? plainReply(403, error.message) : FAILED_REPLY;
    }
  },
});

export const decodeReview = ({ type }: Declaration): Middleware => ({
  before({ context: { exchange } }) {
    if (type === 'probe') return;
    exchange.review = decodeBody(exchange.body, type === 'conversion' ? 'ConversionReview' : 'AdmissionReview');
  },
});

/** The cluster that the request's door allows. */
export function connectorOf(exchange: Exchange, { cluster }: Caller, host: Host): Surroundings['connect'] {
  return (deadline) => {
    if (exchange.door === 'bare') return offlineCluster();
    if (cluster.kubeconfig === 'none')
      return unreachableCluster(`the settings give the cluster ${cluster.name} no kubeconfig`, { optedOut: true });
    const onFailure = (message: string) => {
      exchange.failure = message;
    };
    return host.connect(cluster, { deadline, onFailure });
  };
}

export const applyRule =
  (webhook: Webhook, host: Host) =>
  (_event: unknown, { exchange }: PipelineContext): Reply | Promise<Reply> => {
    const { door, review, caller, deadline } = exchange;
    if (!caller) throw new Error('the caller was not identified');
    const answer = (verdict: Verdict) => {
      exchange.verdict = verdict;
      return reply(exchange);
    };
    if (!review?.request) return answer(review?.refusal ?? {});
    if (door === 'bare') review.request.dryRun = true;
    const verdict = run(webhook, review.request, {
      settings: caller.cluster,
      deadline,
      connect: connectorOf(exchange, caller, host),
      shadow: door === 'shadow',
      showsErrors: door === 'bare',
    });
    return verdict instanceof Promise ? verdict.then(answer) : answer(verdict);
  };

const FAILED_REPLY = plainReply(500, 'the webhook failed: its log tells where');

/** For a middleware that throws. middy runs it after every other `onError`, and so it has the last word. */
export const failClosed: Middleware = {
  onError(request) {
    const { exchange } = request.context;
    exchange.verdict = verdictOnError(request.error, exchange.door === 'bare');
    request.response = exchange.review ? reply(exchange) : FAILED_REPLY;
  },
};
