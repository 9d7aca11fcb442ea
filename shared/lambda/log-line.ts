import { type Fault, formatPath } from '../kube/fault.js';
import { printable, shorten } from '../kube/text.js';
import { daysUntil } from '../kube/time.js';
import type { Declaration } from '../review/declaration.js';
import type { Exchange } from './exchange.js';
import { type Measures, withMetrics } from './metrics.js';

const MAX_LOGGED_FIELDS = 5;

/** A map's keys are part of the object's contents. */
const placeOf = ({ path }: Fault) => formatPath(path.map((step) => (typeof step === 'object' ? { key: '*' } : step)));
/** Always text, whatever a rule has put there, so that making the line cannot fail. */
const brief = (value: unknown) => (value ? shorten(String(value)) : undefined);

/** What is known of one request. It says which object was judged and where it was at fault, never what it holds. */
export interface LogEntry {
  fields: ReturnType<typeof fieldsOf>;
  measures?: Measures;
}

/** One line of JSON. `serve` makes many at a time, which costs less than making each between two requests. */
export function lineOf({ fields, measures }: LogEntry): string {
  const text = printable(JSON.stringify(fields));
  return measures ? withMetrics(text, measures) : text;
}

export function logEntry(exchange: Exchange, declaration: Declaration, metricsName: string | undefined): LogEntry {
  const fields = fieldsOf(exchange, declaration);
  if (!metricsName) return { fields };
  const { door, caller, review } = exchange;
  const isConversion = declaration.type === 'conversion';
  const measures = {
    deployment: metricsName,
    realReview: !isConversion && door !== 'shadow' && review?.request !== undefined && !review.request.dryRun,
    denied: fields.code !== undefined,
    shadow: door === 'shadow' || fields.mode === 'warn',
    // Anyone on the internet can knock at the token door, and must not be able to raise an alarm by that.
    failed: fields.failure !== undefined && (caller !== undefined || door !== 'token'),
    milliseconds: fields.milliseconds,
    daysLeft: caller?.expires ? daysUntil(caller.expires) : undefined,
  };
  return { fields, measures };
}

function fieldsOf(exchange: Exchange, { path, type }: Declaration) {
  const { door, caller, review } = exchange;
  const verdict = exchange.verdict?.withheld ?? exchange.verdict;
  const denial = verdict?.denial;
  return {
    time: Date.now(),
    path,
    door,
    cluster: caller?.cluster.name,
    serial: caller?.serial,
    uid: brief(review?.envelope.uid),
    operation: brief(review?.request?.operation),
    kind: brief(review?.request?.kind?.kind),
    user: brief(review?.request?.userInfo?.username),
    mode: type === 'probe' || type === 'conversion' ? undefined : (caller?.cluster.rules?.[path]?.mode ?? 'enforce'),
    namespace: brief(review?.request?.namespace),
    name: brief(review?.request?.name),
    allowed: verdict !== undefined && !denial,
    code: denial?.code,
    reason: brief(denial?.reason),
    fields: denial?.faults.slice(0, MAX_LOGGED_FIELDS).map(placeOf).filter(Boolean),
    patched: verdict?.patch ? true : undefined,
    warnings: verdict?.warnings?.length || undefined,
    failure: verdict?.failure ?? exchange.failure,
    milliseconds: Math.round((process.uptime() - exchange.uptimeAtStart) * 1e5) / 100,
  };
}
