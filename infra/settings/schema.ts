/** `portcullis.yml`. docs/settings.md explains each member. */
import * as z from 'zod/mini';
import { int64 } from '../../shared/review/schema.js';
import { FEATURE_GATES } from './feature-gates.js';

const matching = (pattern: RegExp, expected: string) =>
  z.string({ error: `expected ${expected}, as a string` }).check(z.regex(pattern, { error: `expected ${expected}` }));
const whole = (min: number, max: number) => z.int().check(z.minimum(min), z.maximum(max));
const optionals = <Shape extends z.core.$ZodShape>(shape: Shape) => z.partial(z.strictObject(shape));
const filled = z.string().check(z.minLength(1));
const arn = (service: string) =>
  matching(new RegExp(`^arn:aws[\\w-]*:${service}:[\\w-]+:\\d{12}:[\\w/+=.@:-]+$`), `an ${service} ARN`);

export const CLUSTER_NAME = /^[A-Za-z0-9][\w.:@-]{0,63}$/;

/** At the top these are every cluster's defaults. */
const ruleSettings = {
  suites: z.array(filled),
  paths: z.array(matching(/^\//, 'a path such as /mutate-work')),
  featureGates: z.partialRecord(z.enum(FEATURE_GATES), z.boolean()),
  allowNoExecuteTaintPolicy: z.boolean(),
  defaultNotReadyTolerationSeconds: int64 as z.ZodMiniType<number | bigint>,
  defaultUnreachableTolerationSeconds: int64 as z.ZodMiniType<number | bigint>,
  parameters: z.record(z.string(), z.unknown()),
  skipUnchanged: z.boolean(),
  silenceAlarmMinutes: whole(1, 1440),
};

/** These belong to one cluster, and are never inherited. */
const access = {
  kubeconfig: z.union(
    [z.literal('none'), optionals({ file: filled, secret: matching(/^[\w/+=.@:-]+$/, "a secret's name or ARN") })],
    { error: 'expected "none", or "file" and/or "secret" (a name or ARN) under it' },
  ),
  token: z.strictObject({
    sha256: matching(/^[\da-f]{64}$/, "the token's SHA-256 in lower-case hex"),
    paths: z.optional(ruleSettings.paths),
  }),
};

const Cluster = optionals({ ...ruleSettings, ...access });
const Throttle = z.strictObject({ rate: whole(1, 10_000), burst: whole(1, 5000) });

const LOG_RETENTION_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

const Aws = optionals({
  domain: z.strictObject({
    name: matching(/^[a-z\d][a-z\d.-]*\.[a-z][a-z\d-]*$/, 'a host name in lower case'),
    certificateArn: arn('acm'),
    ownershipCertificateArn: z.optional(arn('acm')),
    hostedZoneId: z.optional(matching(/^[A-Z\d]+$/, 'a Route 53 zone id')),
  }),
  memorySize: whole(128, 10_240),
  logRetentionDays: z.literal(LOG_RETENTION_DAYS),
  provisionedConcurrency: z.record(z.string(), whole(1, 1000)),
  throttle: Throttle,
  tokenThrottle: Throttle,
  vpc: z.strictObject({
    subnetIds: z.array(filled).check(z.minLength(1)),
    securityGroupIds: z.array(filled).check(z.minLength(1)),
  }),
  secretsKeyArn: arn('kms'),
  alarmTopicArn: arn('sns'),
});

const stageable = {
  ...ruleSettings,
  ...access,
  clusters: z.record(matching(CLUSTER_NAME, 'a name of up to 64 letters, digits and ._:@-'), Cluster),
  certificates: optionals({
    dir: filled,
    truststore: filled,
    revoked: z.array(matching(/^[\dA-Fa-f:]+$/, 'a serial number in hex')),
  }),
  aws: Aws,
};

export const SettingsFile = optionals({ ...stageable, stages: z.record(z.string(), optionals(stageable)) });

export type SettingsFile = z.infer<typeof SettingsFile>;
export type ClusterEntry = z.infer<typeof Cluster>;
export type AwsSettings = z.infer<typeof Aws>;
