/** What a declaration must be. The build checks no types, and a slip here would be a rule that is never called. */
import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { formatFault, formatPath, type Step } from '../../shared/kube/fault.js';
import { emptyReport, Field } from '../../shared/kube/field.js';
import { checkLabelSelector } from '../../shared/kube/labels.js';
import { dnsLabel, dnsSubdomain, type Grammar, labelKey } from '../../shared/kube/names.js';
import { resourceNameOf } from '../../shared/kube/resource.js';
import { either, printable, quote } from '../../shared/kube/text.js';
import type { Path } from '../../shared/review/conditions/condition.js';
import { type AdmissionDeclaration, type Declaration, isAdmission } from '../../shared/review/declaration.js';
import type { Outline } from '../../shared/review/outline.js';
import { TIMEOUT_SECONDS } from '../../shared/review/runner.js';

const written = ({ test, expected }: Grammar) => z.string().check(z.refine(test, { error: `must be ${expected}` }));
const orAny = ({ test, expected }: Grammar) => written({ test: (text) => text === '*' || test(text), expected });
const some = <Item extends z.ZodMiniType>(item: Item) => z.array(item).check(z.minLength(1));
const flag = z.optional(z.boolean());
const texts = z.array(z.string());
const pattern = (regex: RegExp, expected: string): Grammar => ({ test: (text) => regex.test(text), expected });

const Resource = z.strictObject(
  {
    group: orAny({
      test: (text) => text === '' || dnsSubdomain.test(text),
      expected: 'an API group such as apps, or ""',
    }),
    versions: some(orAny(dnsLabel)),
    kind: orAny(pattern(/^[A-Z]\w*$/, 'a kind such as Deployment')),
    plural: orAny({ ...dnsLabel, expected: 'a name such as deployments; a subresource goes under `subresource`' }),
    scope: z.enum(['Namespaced', 'Cluster', '*']),
    subresource: z.optional(
      z.strictObject({
        name: written(dnsLabel),
        object: z.optional(z.strictObject({ apiVersion: z.string(), kind: z.string() })),
      }),
    ),
    defaults: z.optional(z.record(z.string(), z.unknown())),
  },
  {
    error: ({ input }) =>
      Array.isArray(input) ? '`resource` is one resource: give several as `resources`' : undefined,
  },
);

const Style = z.strictObject({ code: z.int().check(z.minimum(400), z.maximum(599)), reason: z.optional(z.string()) });

const Suite = z.strictObject({
  name: written(dnsLabel),
  denial: Style,
  unreadable: z.optional(Style),
  admitsOtherOperations: flag,
  anyVersion: flag,
  reviewVersions: z.optional(some(z.enum(['v1', 'v1beta1']))),
  alternativeTo: z.optional(z.string()),
  takeover: z.optional(z.looseObject({ mutating: z.string(), validating: z.string() })),
  settings: z.optional(
    z.record(
      written(pattern(/^[a-z][A-Za-z\d]*$/, 'a name such as maxReplicas')),
      z.strictObject({
        type: z.enum(['boolean', 'integer', 'string']),
        summary: z.string(),
        choices: z.optional(texts),
      }),
    ),
  ),
  releases: z.optional(
    z.strictObject({
      setting: z.string(),
      usual: z.string(),
      crd: z.string(),
      signs: z.record(z.string(), z.unknown()),
    }),
  ),
  backlog: z.optional(z.looseObject({ tooMany: z.int(), means: z.string(), advice: z.string() })),
  gates: z.optional(z.record(z.string(), z.boolean())),
  gateGroups: z.optional(z.record(z.string(), texts)),
  otherKinds: z.optional(z.record(z.string(), texts)),
});

const Selector = z.strictObject({
  matchLabels: z.optional(z.record(z.string(), z.string())),
  matchExpressions: z.optional(
    z.array(z.strictObject({ key: z.string(), operator: z.string(), values: z.optional(texts) })),
  ),
});

const path = written(
  pattern(
    /^(?!\/(?:t|shadow)\/)(?:\/[a-z\d]+(?:[.-][a-z\d]+)*)+$/,
    'a path such as /validate-widget: in lower case, and not under /t or /shadow',
  ),
);
const common = { path, suite: Suite, summary: z.optional(z.string()), resources: some(Resource) };

const admission = {
  ...common,
  name: written({
    test: (text) => dnsSubdomain.test(text) && text.split('.').length > 2,
    expected: 'a DNS name of three or more parts, such as widgets.example.com',
  }),
  subresources: flag,
  admitsOtherOperations: flag,
  onlyWithLabel: z.optional(written(labelKey)),
  objectSelector: z.optional(Selector),
  namespaceSelector: z.optional(Selector),
  systemNamespaces: flag,
  guards: z.optional(path),
  failurePolicy: z.optional(z.enum(['Fail', 'Ignore'])),
  timeoutSeconds: z.optional(z.int().check(z.minimum(1), z.maximum(TIMEOUT_SECONDS))),
  cluster: z.optional(
    z.strictObject({
      rules: z.array(
        z.strictObject({
          apiGroups: some(z.string()),
          resources: some(z.string()),
          verbs: some(z.string()),
          resourceNames: z.optional(texts),
        }),
      ),
      gate: z.optional(z.string()),
      optional: flag,
    }),
  ),
  outline: z.looseObject(
    {},
    { error: 'the rule needs a `schema`, or typed kinds such as those of portcullis/kubernetes' },
  ),
  needed: z.union([z.literal(true), z.looseObject({ op: z.string() })], {
    error: 'the rule needs a function, `validate` or `mutate`; and any `onlyIf` must be made with `where`',
  }),
};

const DeclarationSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('probe'), path }),
  z.strictObject({ type: z.literal('conversion'), ...common }),
  z.strictObject({ type: z.literal('mutating'), ...admission, operations: some(z.enum(['CREATE', 'UPDATE'])) }),
  z.strictObject({
    type: z.literal('validating'),
    ...admission,
    operations: some(z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT'])),
    reads: z.optional(z.array(some(z.string()))),
  }),
]);

/** Each names its member. */
export function declarationFaults(declaration: Declaration): string[] {
  const { error } = z.safeParse(DeclarationSchema, declaration, { error: english().localeError });
  if (!error)
    return isAdmission(declaration)
      ? [selectorFaults, connectFaults, readsFaults].flatMap((faultsOf) => faultsOf(declaration))
      : [];
  return error.issues.map(({ path, message }) => {
    // These two are derived, and their messages name what the author writes.
    const place = path[0] === 'outline' || path[0] === 'needed' ? '' : formatPath(path as Step[]);
    return printable(place ? `${place}: ${message}` : message);
  });
}

function selectorFaults(declaration: AdmissionDeclaration): string[] {
  const report = emptyReport();
  const cursor = new Field(declaration, report);
  checkLabelSelector(cursor.at('objectSelector'));
  checkLabelSelector(cursor.at('namespaceSelector'));
  return report.faults.all().map(formatFault);
}

/** A request that carries options, as `exec` does, is always a CONNECT. */
function connectFaults({ resources, operations }: AdmissionDeclaration): string[] {
  return resources
    .filter(({ subresource }) => subresource?.object?.kind.endsWith('Options') && !operations.includes('CONNECT'))
    .map((resource) => `operations: must have CONNECT, or the rule is never asked about ${resourceNameOf(resource)}`);
}

function readsFaults({ reads = [], outline }: AdmissionDeclaration): string[] {
  return reads.flatMap((path, index) => {
    const problem = whyNotIn(outline, path);
    return problem ? `reads[${index}]: ${problem}, so the apiserver would skip updates that the rule must see` : [];
  });
}

function whyNotIn(outline: Outline, [key, ...rest]: Path): string | undefined {
  if (key === undefined) return;
  if (outline.items) return `${quote(key)} lies in a list, where a path must end`;
  if (!outline.members) return outline.values && whyNotIn(outline.values, rest);
  const known = Object.keys(outline.members);
  if (known.includes(key)) return whyNotIn(outline.members[key] as Outline, rest);
  return `the schema has no member ${quote(key)}${known.length > 0 ? `, only ${either(known)}` : ''}`;
}
