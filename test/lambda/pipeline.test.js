import { expect, test } from 'vitest';
import { anything, lambda, validating } from '../../shared/index.ts';
import { DEFAULT_DEPLOYMENT } from '../../shared/lambda/deployment.ts';
import { lineOf } from '../../shared/lambda/log-line.ts';
import { httpEvent } from '../support/events.ts';
import { edited } from '../support/objects.ts';
import { declarationOf, exampleOf } from '../support/paths.ts';
import { hosted } from '../support/webhooks.ts';

const NAME = 'validate-propagationpolicy';
const SECRET = 'aHVudGVyMg';

async function callRule(validate, event) {
  const {
    path,
    resources: [resource],
  } = declarationOf(NAME);
  const lines = [];
  const invoke = lambda(validating({ path, resource, schema: anything, validate })).on({
    deployment: () => DEFAULT_DEPLOYMENT,
    log: (entry) => lines.push(JSON.parse(lineOf(entry))),
  });
  return { response: JSON.parse((await invoke(httpEvent(NAME, exampleOf(NAME), event))).body).response, lines };
}

const { uid } = exampleOf(NAME).request;

test.each([
  ['throws', () => JSON.parse(SECRET)],
  ['rejects', async () => Promise.reject(new Error(`a\n    at ${SECRET}`))],
  ['throws what is no error', () => Promise.reject(SECRET)],
])('a rule that %s is a logged 500 denial that quotes nothing', async (_, rule) => {
  const { response, lines } = await callRule(rule);
  expect(response).toMatchObject({ uid, allowed: false, status: { code: 500 } });
  expect(lines).toMatchObject([{ uid, allowed: false, code: 500, failure: expect.stringContaining('Error') }]);
  expect(JSON.stringify([response, lines])).not.toContain(SECRET);
});

test('a rule that hangs is denied at the deadline', async () => {
  const { response } = await callRule(() => new Promise(() => {}), { rawQueryString: 'timeout=1s' });
  expect(response).toMatchObject({ uid, status: { code: 500, message: 'the rule did not finish in time' } });
});

test("the deadline is inside the caller's timeout, less what a cold start has taken", async () => {
  const event = httpEvent(NAME, '');
  event.requestContext.timeEpoch -= 2000;
  let due;
  await callRule(
    ({ deadline }) => {
      due = deadline;
    },
    { requestContext: event.requestContext, rawQueryString: 'timeout=8s' },
  );
  expect(due - event.requestContext.timeEpoch).toBeCloseTo(8000 - 800 - 100, 0);
});

test('in a shadow, a rule that throws is a warning', async () => {
  expect((await callRule(() => JSON.parse(''), { prefix: '/shadow' })).response).toMatchObject({
    allowed: true,
    warnings: [expect.stringContaining('failed')],
  });
});

test('each request is one line of JSON, with metrics whose members are all there', async () => {
  const { invoke, lines } = await hosted(NAME, { deployment: { metricsName: 'shop-prod' } });
  const review = edited(exampleOf(NAME), {
    'request.name': 'a\n{"_aws":1}\u2028\x9b',
    'request.object.metadata.labels': {},
  });
  await invoke(httpEvent(NAME, review));
  await invoke(httpEvent(NAME, review, { clientCert: null }));
  expect(lines).toEqual([expect.stringMatching(/^[ -~]+$/), expect.stringMatching(/^[ -~]+$/)]);

  const [denied, stranger] = lines.map((line) => JSON.parse(line));
  expect(denied).toMatchObject({
    name: review.request.name,
    code: 403,
    fields: ['metadata.labels[*]'],
    Requests: 1,
    Denials: 1,
    Errors: 0,
  });
  expect(denied.CertificateDaysLeft).toBeGreaterThan(365);
  expect(stranger).toMatchObject({ allowed: false, Denials: 0, Errors: 1 });
  for (const line of [denied, stranger]) {
    const named = line._aws.CloudWatchMetrics.flatMap(({ Dimensions, Metrics }) => [
      ...Dimensions.flat(),
      ...Metrics.map(({ Name }) => Name),
    ]);
    expect(named.filter((name) => line[name] === undefined)).toEqual([]);
  }
});

const secret = { apiVersion: 'v1', kind: 'Secret', data: { password: SECRET } };
const withManifests = (manifests) =>
  JSON.stringify(edited(exampleOf('mutate-work'), { 'request.object.spec.workload.manifests': manifests }));

test.each([
  ['that is admitted', withManifests([secret])],
  ['with odd metadata', withManifests([{ ...secret, metadata: { labels: SECRET, annotations: { a: [SECRET] } } }])],
  ['without a kind', withManifests([{ ...secret, kind: [SECRET], apiVersion: `//${SECRET}` }])],
  ['as a string', withManifests([JSON.stringify(secret)])],
  ['in place of the list', withManifests(JSON.stringify(secret))],
  ['in broken JSON', withManifests([secret]).replace(`"${SECRET}"`, SECRET)],
])('a Secret in a Work, %s, reaches neither the log nor a message', async (_, body) => {
  const { invoke, lines } = await hosted('mutate-work');
  const reply = await invoke(httpEvent('mutate-work', body));
  expect(lines).toHaveLength(1);
  expect(lines[0] + reply.body).not.toContain(SECRET);
});

test('whatever a rule leaves in its reason or in the request, the log gets text', async () => {
  const { lines } = await callRule(({ request }) => {
    request.name = request;
    return { code: 400, reason: 2n ** 60n };
  });
  expect(lines).toMatchObject([{ name: '[object Object]', code: 400, reason: String(2n ** 60n) }]);
});
