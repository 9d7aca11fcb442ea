/** CloudWatch bills every metric for every set of dimension values, so there are few of each. */
export const METRICS_NAMESPACE = 'Portcullis';

const count = (Name: string) => ({ Name, Unit: 'Count' });

const PER_DEPLOYMENT = {
  Namespace: METRICS_NAMESPACE,
  Dimensions: [['deployment']],
  Metrics: [
    ...['Requests', 'Denials', 'ShadowDenials', 'Errors'].map(count),
    { Name: 'Duration', Unit: 'Milliseconds' },
  ],
};

/** Every request with a certificate reports it, so its sample count also tells whether a cluster has gone silent. */
const PER_CLUSTER = {
  Namespace: METRICS_NAMESPACE,
  Dimensions: [['deployment', 'cluster']],
  Metrics: [{ Name: 'CertificateDaysLeft', Unit: 'None' }],
};

export interface Measures {
  denied: boolean;
  shadow: boolean;
  failed: boolean;
  milliseconds: number;
  /** Of the caller's certificate, if it showed one. */
  daysLeft?: number;
}

/** The members that make a log line count as metrics, in CloudWatch's embedded metric format. */
export const embeddedMetrics = (deployment: string, { denied, shadow, failed, milliseconds, daysLeft }: Measures) => ({
  _aws: {
    Timestamp: Date.now(),
    CloudWatchMetrics: daysLeft === undefined ? [PER_DEPLOYMENT] : [PER_DEPLOYMENT, PER_CLUSTER],
  },
  deployment,
  Requests: 1,
  Denials: Number(denied && !shadow),
  ShadowDenials: Number(denied && shadow),
  Errors: Number(failed),
  Duration: milliseconds,
  CertificateDaysLeft: daysLeft,
});
