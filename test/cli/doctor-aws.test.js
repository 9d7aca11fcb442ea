// What doctor says when something other than Lambda's API answers in its place.
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { examineLambda } from '../../infra/doctor/lambda.ts';
import { loadService } from '../../infra/service/service.ts';
import { awsEnvironment, listen, scratch } from '../support/processes.ts';
import { TWO_REGIONS } from '../support/stack.ts';

/** The diagnoses of the first Region. */
async function diagnosesOn(status, body, headers) {
  const server = createServer((_, response) => response.writeHead(status, headers).end(body));
  Object.assign(process.env, awsEnvironment(`http://127.0.0.1:${await listen(server)}`), { AWS_MAX_ATTEMPTS: '1' });
  const settings = { aws: TWO_REGIONS, suites: ['ocm'], clusters: { prod: { kubeconfig: { secret: 'prod' } } } };
  const service = await loadService({ config: `${scratch({ 'portcullis.yml': settings })}/portcullis.yml` });
  const diagnoses = [];
  for await (const diagnosis of examineLambda(service, 'hooks-dev')) diagnoses.push(diagnosis);
  return diagnoses.filter(({ check }) => check.startsWith('us-east-1'));
}

const bothFail = (detail, remedy) =>
  ['Lambda', 'secret prod'].map((check) => ({
    status: 'failed',
    check: `us-east-1, ${check}`,
    detail,
    remedy: expect.stringContaining(remedy),
  }));

test.each([
  ["a sign-in page's", 200, '<html>Sign in</html>'],
  ["a proxy's", 403, 'Access denied'],
  ["a load balancer's empty", 502, ''],
])('%s answer is not blamed on the credentials', async (_, status, body) => {
  expect(await diagnosesOn(status, body)).toEqual(
    bothFail(`the answer, with HTTP status ${status}, is not the JSON that AWS's API sends`, 'proxy'),
  );
});

test("AWS's own refusal is passed on, with the rights that are needed", async () => {
  const headers = { 'x-amzn-errortype': 'AccessDeniedException' };
  expect(await diagnosesOn(403, '{"message":"not authorized"}', headers)).toEqual(
    bothFail('not authorized', 'Use AWS credentials with'),
  );
});
