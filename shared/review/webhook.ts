import type { Cluster } from './cluster.js';
import type { ReviewRequest } from './codec.js';
import type { Declaration } from './declaration.js';
import type { Verdict } from './verdict.js';

/** What one cluster's operators have chosen. */
export interface RuleSettings {
  /** Only the gates that were set, with `AllAlpha` and `AllBeta` spelled out. */
  featureGates: Record<string, boolean>;
  allowNoExecuteTaintPolicy?: boolean;
  defaultNotReadyTolerationSeconds?: number | bigint;
  defaultUnreachableTolerationSeconds?: number | bigint;
  /** For a team's own rules. */
  parameters?: Record<string, unknown>;
}

export const DEFAULT_SETTINGS: RuleSettings = { featureGates: {} };

export interface RuleContext {
  settings: RuleSettings;
  cluster: Cluster;
  /** When the answer is due, in milliseconds since 1970. */
  deadline: number;
}

export interface Webhook {
  declaration: Declaration;
  /** May edit the request's objects. It is synchronous unless the rule waits for something. */
  judge(request: ReviewRequest, context: RuleContext): Verdict | Promise<Verdict>;
}
