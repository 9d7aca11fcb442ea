import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import type { Webhook } from '../review/webhook.js';
import { answerDoctor } from './doctor.js';
import { openExchange } from './exchange.js';
import { type Host, lambdaHost } from './host.js';
import { logEntry } from './log-line.js';
import {
  applyRule,
  decodeReview,
  failClosed,
  identifyCaller,
  type Middleware,
  type PipelineContext,
} from './pipeline.js';
import type { Reply } from './reply.js';

export type { Middleware };

/** Takes an API Gateway payload 2.0 event, which must pass a door, or a bare review, which is judged as a dry run. */
export type Invoke = (event: unknown, context?: Partial<Context>) => Promise<Reply>;

export interface Handler extends Invoke {
  webhook: Webhook;
  /** The same function in another place than Lambda. */
  on(host: Host): Invoke;
}

export interface LambdaOptions {
  /** middy middlewares. They run once the caller is known and the review decoded, and never for a stranger. */
  // biome-ignore lint/suspicious/noExplicitAny: each of middy's packages has an event type of its own
  use?: readonly (Middleware | middy.MiddlewareObj<any, any, any, any, any>)[];
}

/** A webhook in, a Lambda handler out. */
export function lambda(webhook: Webhook, { use = [] }: LambdaOptions = {}): Handler {
  const { declaration } = webhook;

  function on(host: Host): Invoke {
    const writeLog = ({ context: { exchange } }: { context: PipelineContext }) => {
      // `sls invoke local` prints the answer on stdout, where a log line would spoil it for a pipe.
      if (exchange.door === 'bare') host.log(logEntry(exchange, declaration, undefined), 'stderr');
      else host.log(logEntry(exchange, declaration, host.deployment().metricsName), 'stdout');
    };
    // middy's own timer knows only Lambda's deadline. The apiserver's comes sooner, and the runner keeps it.
    const invoke = middy(applyRule(webhook, host), { timeoutEarlyInMillis: 0, requestEnd: writeLog as () => void })
      .use([failClosed, identifyCaller(declaration, host), decodeReview(declaration), answerDoctor(declaration, host)])
      .use([...use] as Middleware[]);
    return (event, context) =>
      invoke(event, { ...context, exchange: openExchange(event, context ?? {}, declaration) } as PipelineContext);
  }

  return Object.assign(on(lambdaHost), { webhook, on });
}
