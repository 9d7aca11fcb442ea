// Calls the built bundles through their front door, with no socket.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type JsonObject, parseJson, stringifyJson } from '../../shared/kube/json.ts';
import type { DeployedCluster, Deployment } from '../../shared/lambda/deployment.ts';
import type { Handler } from '../../shared/lambda/handler.ts';
import { type LogEntry, lineOf } from '../../shared/lambda/log-line.ts';
import { type Cluster, offlineCluster } from '../../shared/review/cluster.ts';
import type { ReviewRequest } from '../../shared/review/codec.ts';
import { httpEvent } from './events.ts';
import { type Changes, edited, type Loose, type PatchOperation, patched } from './objects.ts';
import { bundleOf, exampleOf, ROOT } from './paths.ts';

export interface HostOptions {
  settings?: Partial<DeployedCluster>;
  /** A client, or the objects that the cluster holds. */
  cluster?: Cluster | JsonObject[];
  deployment?: Partial<Deployment>;
}

export interface JudgeOptions extends HostOptions {
  /** With it, the request is an UPDATE. */
  old?: Loose;
  /** Laid over the request of the function's example. */
  request?: Partial<ReviewRequest>;
}

interface Status {
  code: number;
  message: string;
  details?: { causes: { field: string }[] };
}

export interface Judgement {
  allowed: boolean;
  status?: Status;
  patch: PatchOperation[];
  warnings: string[];
  /** As it would be stored, if it is allowed. */
  object?: Loose;
}

export const UUID = expect.stringMatching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);

/** Coverage is counted in the source, which vitest does not see through a bundle. */
const moduleOf = (name: string) => (process.env.FROM_SOURCE ? join(ROOT, 'functions', `${name}.ts`) : bundleOf(name));

export const handlerOf = async (name: string): Promise<Handler> => (await import(moduleOf(name))).handler;
export const objectOf = (name: string): Loose => exampleOf(name).request.object;

/** The function in a deployment of one cluster. `lines` gathers its log. */
export async function hosted(name: string, { settings, cluster = [], deployment }: HostOptions = {}) {
  const lines: string[] = [];
  const invoke = (await handlerOf(name)).on({
    deployment: () => ({
      named: false,
      clusters: [{ name: 'default', featureGates: {}, ...settings }],
      revokedSerials: [],
      ...deployment,
    }),
    connect: () => (Array.isArray(cluster) ? offlineCluster(cluster) : cluster),
    log: (entry: LogEntry) => lines.push(lineOf(entry)),
  });
  return { invoke, lines };
}

export async function send(name: string, review: string | object, options?: HostOptions): Promise<Loose> {
  const { invoke } = await hosted(name, options);
  const { statusCode, body }: Loose = await invoke(
    httpEvent(name, typeof review === 'string' ? review : stringifyJson(review)),
  );
  expect(statusCode).toBe(200);
  return parseJson(body) as Loose;
}

export async function judge(
  name: string,
  object: Loose,
  { old, request, ...options }: JudgeOptions = {},
): Promise<Judgement> {
  const review = exampleOf(name);
  Object.assign(review.request, { operation: old ? 'UPDATE' : 'CREATE', object, oldObject: old }, request);
  const { response } = await send(name, review, options);
  const patch = response.patch ? (parseJson(Buffer.from(response.patch, 'base64').toString()) as PatchOperation[]) : [];
  return {
    ...response,
    patch,
    warnings: response.warnings ?? [],
    object: response.allowed ? patched(object, patch) : undefined,
  };
}

const FAULT =
  /(?:^\[?|, )((?:[^\s,[]|\[[^\]]*\])+): (?:(?:Required|Invalid|Unsupported|Duplicate) value|Forbidden|Too long)/g;
const faultsIn = ({ status }: Judgement) =>
  status?.details?.causes.map(({ field }) => field) ??
  [...(status?.message ?? '').matchAll(FAULT)].map(([, path]) => path);

interface TableOptions extends JudgeOptions {
  /** The object that each row changes. By default it is that of the function's example. */
  base?: Loose;
}

interface Expected extends JudgeOptions {
  /** The paths at fault, all of them. */
  faults?: string[];
  /** The path of each warning, in order. */
  warns?: string[];
  code?: number;
  /** A part of the message, or of the warnings. */
  says?: string;
  /** The changes to `base` that make the old object. */
  old?: Changes;
}

/** A list alone stands for `faults`. */
type VerdictRow = [sentence: string, changes: Changes, expected: string[] | Expected];
type MutationRow = [sentence: string, changes: Changes, edits: Changes, options?: JudgeOptions];

/** A table for a validator. Each row is a sentence, the changes to `base`, and what must come of them. */
export function verdicts(
  name: string,
  rows: VerdictRow[],
  { base = objectOf(name), code = 403, ...common }: TableOptions & { code?: number } = {},
) {
  test.each(rows)(`${name}: %s`, async (_, changes, expected) => {
    const {
      faults = [],
      warns = [],
      says,
      code: own = code,
      old,
      ...options
    }: Expected = Array.isArray(expected) ? { faults: expected } : expected;
    const response = await judge(name, edited(base, changes), { ...common, ...options, old: old && edited(base, old) });
    expect(new Set(faultsIn(response)), response.status?.message).toEqual(new Set(faults));
    expect(response.allowed).toBe(faults.length === 0);
    if (response.allowed) expect(response.warnings.map((warning) => warning.split(': ')[0])).toEqual(warns);
    else expect(response.status?.code).toBe(own);
    if (says) expect(response.status?.message ?? response.warnings.join()).toContain(says);
    expect(response.patch).toEqual([]);
  });
}

/** A table for a mutator. Each row is a sentence, the changes to `base`, and all the edits that must follow. */
export function mutations(name: string, rows: MutationRow[], { base = objectOf(name), ...common }: TableOptions = {}) {
  test.each(rows.map(([title, changes, edits, options = {}]) => [title, changes, edits, options] as const))(
    `${name}: %s`,
    async (_, changes, edits, options) => {
      const object = edited(base, changes);
      const response = await judge(name, object, { ...common, ...options });
      expect(response.status).toBeUndefined();
      expect(response.object).toStrictEqual(edited(object, edits));
      if (Object.keys(edits).length === 0) expect(response.patch).toEqual([]);
    },
  );
}
