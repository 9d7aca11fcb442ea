/** CloudWatch bills every metric for every set of dimension values: these make six, and one more for each cluster. */
export const METRICS_NAMESPACE = 'Portcullis';

const count = (Name: string) => ({ Name, Unit: 'Count' });
/** As JSON already: these are half of each log line, and never change. */
const directive = (dimensions: string[], Metrics: { Name: string; Unit: string }[]) =>
  JSON.stringify({ Namespace: METRICS_NAMESPACE, Dimensions: [dimensions], Metrics });

const OUTCOMES = directive(
  ['deployment'],
  [...['Requests', 'Denials', 'ShadowDenials', 'Errors'].map(count), { Name: 'Duration', Unit: 'Milliseconds' }],
);
const PER_CLUSTER = directive(['deployment', 'cluster'], [count('Requests')]);
const CERTIFICATE = directive(['deployment'], [count('CertificateDaysLeft')]);

export interface Measures {
  deployment: string;
  /** A cluster's real write was judged. A probe, a shadow, a dry run or a conversion does not show that writes come through. */
  realReview: boolean;
  denied: boolean;
  shadow: boolean;
  failed: boolean;
  milliseconds: number;
  /** Of the caller's certificate, if it showed one. */
  daysLeft?: number;
}

/** Adds the members that make a line of JSON count as metrics, in CloudWatch's embedded metric format. */
export function withMetrics(
  line: string,
  { deployment, realReview, denied, shadow, failed, milliseconds, daysLeft }: Measures,
): string {
  const values = JSON.stringify({
    deployment,
    Requests: 1,
    Denials: Number(denied && !shadow),
    ShadowDenials: Number(denied && shadow),
    Errors: Number(failed),
    Duration: milliseconds,
    CertificateDaysLeft: daysLeft,
  });
  // CloudWatch drops the whole line if it names a member that is not there.
  const directives = [OUTCOMES];
  if (realReview) directives.push(PER_CLUSTER);
  if (daysLeft !== undefined) directives.push(CERTIFICATE);
  const aws = `{"Timestamp":${Date.now()},"CloudWatchMetrics":[${directives.join()}]}`;
  return `${line.slice(0, -1)},"_aws":${aws},${values.slice(1)}`;
}
