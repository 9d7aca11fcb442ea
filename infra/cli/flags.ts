/** The flags that several commands share. */
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { FEATURE_GATES } from '../settings/feature-gates.js';
import type { ClusterEntry } from '../settings/schema.js';
import type { SettingsOptions } from '../settings/settings.js';

export interface SettingsFlags {
  config?: string;
  stage?: string;
}

export type RuleFlags = SettingsFlags &
  Pick<
    ClusterEntry,
    | 'featureGates'
    | 'allowNoExecuteTaintPolicy'
    | 'defaultNotReadyTolerationSeconds'
    | 'defaultUnreachableTolerationSeconds'
  >;

/** Go's spellings. */
function parseBoolean(text: string): boolean {
  if (/^(?:1|t|true|0|f|false)$/i.test(text)) return /^[1t]/i.test(text);
  throw new InvalidArgumentError('Expected true or false.');
}

export const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
};

function parseInt64(text: string): number | bigint {
  if (!/^[+-]?\d+$/.test(text) || BigInt.asIntN(64, BigInt(text)) !== BigInt(text)) {
    throw new InvalidArgumentError('Expected a whole number of seconds.');
  }
  return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
}

function parseGates(text: string, earlier: ClusterEntry['featureGates']): ClusterEntry['featureGates'] {
  const gates = { ...earlier };
  for (const pair of text.split(',').filter((part) => part.trim())) {
    const [name = '', value = ''] = pair.split('=').map((part) => part.trim());
    if (!FEATURE_GATES.includes(name))
      throw new InvalidArgumentError(`There is no gate "${name}". There are: ${FEATURE_GATES.join(', ')}.`);
    gates[name] = parseBoolean(value);
  }
  return gates;
}

export const outputOption = (...formats: string[]) =>
  new Option('-o, --output <format>', 'how to report').choices(formats).default(formats[0]);

export const withSettingsFlags = (command: Command): Command =>
  command
    .option('--config <file>', 'the settings file (default: portcullis.yml, if it is there)')
    .option('--stage <name>', "the stage whose settings apply (default: serverless.yml's, or dev)");

export const withRuleFlags = (command: Command): Command =>
  withSettingsFlags(command)
    .option('--feature-gates <Gate=true,...>', "Karmada's feature gates", parseGates)
    .option('--allow-no-execute-taint-policy [boolean]', 'admit NoExecute in a ClusterTaintPolicy', parseBoolean)
    .option(
      '--default-not-ready-toleration-seconds <seconds>',
      'make policies tolerate a cluster that is not ready',
      parseInt64,
    )
    .option(
      '--default-unreachable-toleration-seconds <seconds>',
      'make policies tolerate an unreachable cluster',
      parseInt64,
    );

export function settingsOptions(flags: RuleFlags, kubeconfig?: string): SettingsOptions {
  const {
    featureGates,
    allowNoExecuteTaintPolicy,
    defaultNotReadyTolerationSeconds,
    defaultUnreachableTolerationSeconds,
  } = flags;
  const overrides: ClusterEntry = {
    featureGates,
    allowNoExecuteTaintPolicy,
    defaultNotReadyTolerationSeconds,
    defaultUnreachableTolerationSeconds,
    kubeconfig: kubeconfig ? { file: resolve(kubeconfig) } : undefined,
  };
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  return { config: flags.config, stage: flags.stage, overrides: Object.fromEntries(given) };
}

/** As Go reads flags: `_` is `-`, and a boolean never takes the next word as its value. */
export const normalizeArguments = (words: string[]): string[] =>
  words.map((word) =>
    word
      .replace(/^--[\w-]+/, (flag) => flag.replaceAll('_', '-'))
      .replace(/^--allow-no-execute-taint-policy$/, '$&=true'),
  );
