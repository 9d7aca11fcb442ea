// `sls deploy` against moto, which lints the template; the zips under aws-lambda-ric; `doctor` through the real SDK.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { LambdaClient, ListFunctionsCommand } from '@aws-sdk/client-lambda';
import { DeleteObjectCommand, GetObjectCommand, ListBucketsCommand, S3Client } from '@aws-sdk/client-s3';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { load } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { makeCertificates } from '../support/control-plane.ts';
import { httpEvent } from '../support/events.ts';
import { startServe } from '../support/https.ts';
import { mockApiserver, respond } from '../support/mocks.ts';
import { exampleOf, FUNCTIONS } from '../support/paths.ts';
import { awsEnvironment, portcullis, until, writeFiles } from '../support/processes.ts';
import { createStack, DOMAIN } from '../support/stack.ts';
import { runtimeClient } from '../support/tools.ts';
import { startMoto, withLambdaCalls } from './moto.js';
import { startRuntime } from './runtime.js';

let endpoint;
let stack;
let apiserver;

beforeAll(async () => {
  runtimeClient();
  endpoint = await startMoto();
  const aws = { domain: DOMAIN, alarmTopicArn: 'arn:aws:sns:us-east-1:123456789012:pager' };
  stack = await createStack(
    { aws, clusters: { prod: { kubeconfig: { secret: 'portcullis/prod' }, silenceAlarmMinutes: 30 } } },
    { endpoint },
  );
  await stack.cli('certs', 'token', 'prod');
  apiserver = await mockApiserver(await makeCertificates(), (_, response) =>
    respond(response, 200, { items: [], status: { allowed: true } }),
  );
  await new SecretsManagerClient({ endpoint }).send(
    new CreateSecretCommand({ Name: 'portcullis/prod', SecretString: JSON.stringify(apiserver.kubeconfig()) }),
  );
});

const s3 = () => new S3Client({ endpoint, forcePathStyle: true });
const buckets = async () => (await s3().send(new ListBucketsCommand())).Buckets.map(({ Name }) => Name);
const functions = async () => (await new LambdaClient({ endpoint }).send(new ListFunctionsCommand())).Functions;
const zipOf = (name) => stack.read(`.serverless/${name}.zip`, null);

async function deploy(...flags) {
  const { code, output } = await stack.sls('deploy', ...flags);
  expect(code, output).toBe(0);
  return output;
}

/** The file that the domain in the packaged template points at. */
async function deployedTruststore(template = stack.template()) {
  const key =
    template.Resources.PortcullisDomain.Properties.MutualTlsAuthentication.TruststoreUri['Fn::Join'][1][2].slice(1);
  const [Bucket] = await buckets();
  return (await s3().send(new GetObjectCommand({ Bucket, Key: key }))).Body.transformToString();
}

test('a trial package is refused', async () => {
  const trial = await createStack({ paths: ['/mutate-work'] }, { endpoint });
  await trial.sls('package', '--package', 'out');
  expect(await trial.sls('deploy', '--package', 'out')).toMatchObject({
    code: 1,
    output: expect.stringContaining('trial package'),
  });
  expect(await buckets()).toEqual([]);
});

test('a first deploy into an empty account works in one go, truststore included', async () => {
  expect(await deploy()).not.toContain('needs new registrations');
  expect(await functions()).toHaveLength(FUNCTIONS.length);
  expect(await deployedTruststore()).toBe(stack.read('certs/ca.crt'));
});

test.each(FUNCTIONS)("the zip of $name runs under Lambda's runtime client", async ({ name, declaration }) => {
  const runtime = await startRuntime(zipOf(name), awsEnvironment(endpoint));
  const clientCert = { clientCertPem: stack.read('certs/clusters/prod/client.crt') };
  const { payload } = await runtime.invoke(httpEvent(name, exampleOf(name), { clientCert }));
  const expected =
    { probe: 'ok', conversion: '"Success"' }[declaration.type] ??
    `"allowed":${!declaration.operations.includes('DELETE')}`;
  expect(payload).toMatchObject({ statusCode: 200, body: expect.stringContaining(expected) });
  expect((await runtime.invoke(httpEvent(name, exampleOf(name), { clientCert: null }))).payload.statusCode).toBe(403);

  // CloudWatch takes metrics only from a line that is JSON and nothing else.
  const [line] = await until(() => /^\{.*\}$/m.exec(runtime.log()));
  expect(JSON.parse(line)).toMatchObject({
    deployment: 'portcullis-dev',
    cluster: 'prod',
    Requests: 1,
    _aws: { Timestamp: expect.any(Number) },
  });
  runtime.stop();
});

test("the hooks that call the cluster did so with the secret's credentials", () => {
  expect(apiserver.calls.map(({ url }) => url.split('/').at(-1).split('?')[0]).sort()).toEqual([
    'east',
    'resourceinterpretercustomizations',
    'subjectaccessreviews',
  ]);
  expect(new Set(apiserver.calls.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer token']));
});

async function doctor(concurrency, ...flags) {
  // moto makes no API Gateway, so `serve` stands at the door.
  const server = await startServe(stack.folder);
  const env = awsEnvironment(await withLambdaCalls(endpoint, zipOf, concurrency));
  const { code, stdout } = await portcullis(stack.folder, ['doctor', `--url=${server.url}`, '-o', 'json', ...flags], {
    env,
  });
  const { checks } = JSON.parse(stdout);
  return { code, checks, failures: checks.filter(({ status }) => status === 'failed') };
}

test('doctor finds the deployment healthy', async () => {
  const { code, checks } = await doctor(1000);
  expect(checks.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect({ code, count: checks.length }).toEqual({ code: 0, count: FUNCTIONS.length + 5 });
});

test('doctor finds a low limit, a stage that is not deployed, and a revocation that is not', async () => {
  const other = await doctor(10, '--stage=other');
  expect(other.code).toBe(1);
  expect(other.failures.slice(0, 2)).toMatchObject([
    { check: 'concurrency', remedy: expect.stringContaining('Service Quotas') },
    { detail: 'portcullis-other-convert is not deployed', remedy: expect.stringContaining('sls deploy') },
  ]);

  cpSync(join(stack.folder, 'portcullis.yml'), join(stack.folder, 'before.yml'));
  await stack.cli('certs', 'revoke', 'prod');
  const { failures } = await doctor(1000);
  expect(failures.at(0).detail).toContain('a revocation may not be in force');
  expect(failures.at(-1)).toMatchObject({
    check: 'prod, with a certificate',
    detail: expect.stringContaining('is revoked'),
  });
  cpSync(join(stack.folder, 'before.yml'), join(stack.folder, 'portcullis.yml'));
});

test('a CA rotation is one more deploy, from a package too, and leaves the former truststore for a rollback', async () => {
  const former = { template: stack.template(), pem: stack.read('certs/ca.crt') };
  await stack.cli('certs', 'rotate-ca');
  await stack.sls('package', '--package', 'out');
  await deploy('--package', 'out');
  expect(await deployedTruststore(JSON.parse(stack.read('out/cloudformation-template-update-stack.json')))).toBe(
    stack.read('certs/ca.crt'),
  );
  expect(await deployedTruststore(former.template)).toBe(former.pem);
});

test('that package is refused once a certificate has been revoked', async () => {
  await stack.cli('certs', 'revoke', 'prod');
  expect(await stack.sls('deploy', '--package', 'out')).toMatchObject({
    code: 1,
    output: expect.stringContaining('The list of revoked serials has changed'),
  });
});

test('a deploy says so when, and only when, the settings call for other registrations', async () => {
  const NOTICE = 'needs new registrations or rights in: prod.';
  expect(await deploy()).not.toContain(NOTICE);
  const settings = load(stack.read('portcullis.yml'));
  writeFiles(stack.folder, { 'portcullis.yml': { ...settings, featureGates: { FederatedQuotaEnforcement: true } } });
  expect(await deploy()).toContain(NOTICE);
});

test('and so does the first one over a stack that kept no record, as those of version 0.1.0', async () => {
  const [Bucket] = await buckets();
  await s3().send(new DeleteObjectCommand({ Bucket, Key: 'serverless/portcullis/dev/wiring.json' }));
  expect(await deploy()).toContain('needs new registrations');
});

test('sls remove leaves nothing behind', async () => {
  const { code, output } = await stack.sls('remove');
  expect(code, output).toBe(0);
  expect([await functions(), await buckets()]).toEqual([[], []]);
});
