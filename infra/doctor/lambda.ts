import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { GetAccountSettingsCommand, GetFunctionCommand, InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { DescribeSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { cursorOn } from '../../shared/kube/field.js';
import type { FunctionEntry } from '../build/catalog.js';
import { PACKAGE } from '../build/package-info.js';
import { archiveOf } from '../serverless/archive.js';
import { functionName } from '../serverless/names.js';
import { regionsOf } from '../serverless/regions.js';
import { secretsInUse } from '../serverless/roles.js';
import { tokenDoorThrottle } from '../serverless/throttle.js';
import type { Service } from '../service/service.js';
import { type Diagnosis, failed, ok, warning } from './diagnosis.js';

/** A restarted controller writes in bursts, and each hook of each write in flight takes one unit. */
const ENOUGH_CONCURRENCY = 100;
const REDEPLOY = 'Run `sls deploy`, with the same --stage and --region.';
const TIMEOUTS = { connectionTimeout: 5000, requestTimeout: 30_000, throwOnRequestTimeout: true };

/** Every Region under `aws.regions`, or else the usual one. The Region that gets no writes today must be ready too. */
export async function* examineLambda(
  service: Service,
  deployment: string,
  usual: () => string,
): AsyncGenerator<Diagnosis> {
  const regions = regionsOf(service.settings.aws);
  if (regions.length === 0) yield* examineRegion(service, deployment, usual());
  for (const region of regions) {
    for (const found of [examineRegion(service, deployment, region), examineSecrets(service, region)])
      for await (const diagnosis of found) yield { ...diagnosis, check: `${region}, ${diagnosis.check}` };
  }
}

type CallError = Error & { $metadata?: { httpStatusCode?: number } };

function failedCall(check: string, { name, message, $metadata }: CallError, rights: string): Diagnosis {
  // The SDK passes its parser's error on, and calls an answer with no body `Unknown`.
  if (name !== 'SyntaxError' && name !== 'Unknown')
    return failed(check, message, `Use AWS credentials with ${rights}, or give --no-aws.`);
  const status = $metadata?.httpStatusCode ? `, with HTTP status ${$metadata.httpStatusCode},` : '';
  return failed(
    check,
    `the answer${status} is not the JSON that AWS's API sends`,
    'A proxy or a sign-in page may have answered, or AWS is failing. Check the network and AWS_ENDPOINT_URL, or give --no-aws.',
  );
}

async function* examineRegion(service: Service, deployment: string, region: string): AsyncGenerator<Diagnosis> {
  const client = new LambdaClient({ region, requestHandler: TIMEOUTS });
  try {
    yield await examineConcurrency(client, service);
    for (const entry of service.functions) yield await examineFunction(client, service, entry, deployment);
  } catch (error) {
    yield failedCall(
      'Lambda',
      error as CallError,
      'lambda:GetAccountSettings, lambda:GetFunction and lambda:InvokeFunction',
    );
  } finally {
    client.destroy();
  }
}

/** A call to the shared name tries the secrets of the nearest Region alone. */
async function* examineSecrets(service: Service, region: string): AsyncGenerator<Diagnosis> {
  const client = new SecretsManagerClient({ region, requestHandler: TIMEOUTS });
  const replicate = `Replicate it to ${region} with \`aws secretsmanager replicate-secret-to-regions\`.`;
  for (const SecretId of secretsInUse(service)) {
    const check = `secret ${SecretId}`;
    yield await client.send(new DescribeSecretCommand({ SecretId })).then(
      ({ DeletedDate }) =>
        DeletedDate ? failed(check, 'it is marked for deletion', 'Restore it.') : ok(check, 'is there'),
      (error: Error) =>
        error.name === 'ResourceNotFoundException'
          ? failed(check, 'it is not in this Region', replicate)
          : failedCall(check, error, 'secretsmanager:DescribeSecret'),
    );
  }
  client.destroy();
}

async function examineConcurrency(client: LambdaClient, { settings }: Service): Promise<Diagnosis> {
  const { AccountLimit } = await client.send(new GetAccountSettingsCommand());
  const available = AccountLimit?.UnreservedConcurrentExecutions ?? AccountLimit?.ConcurrentExecutions ?? 0;
  const detail = `the account has ${available} unreserved in this Region`;
  const raise = 'In Service Quotas, raise Lambda\'s "Concurrent executions" to 1000';
  if (available < ENOUGH_CONCURRENCY)
    return failed('concurrency', `${detail}, and a throttled call fails a write`, `${raise}.`);
  const burst = settings.clusters.some(({ token }) => token) ? tokenDoorThrottle(settings).burst : 0;
  if (burst * 4 <= available) return ok('concurrency', detail);
  return warning(
    'concurrency',
    `${detail}, and the token door alone can take ${burst}`,
    `${raise}, or lower aws.tokenThrottle.`,
  );
}

async function examineFunction(
  client: LambdaClient,
  { settings }: Service,
  entry: FunctionEntry,
  deployment: string,
): Promise<Diagnosis> {
  const check = `function ${entry.name}`;
  const FunctionName = functionName(deployment, entry.name);
  const deployed = await client.send(new GetFunctionCommand({ FunctionName })).catch((error: Error) => {
    if (error.name !== 'ResourceNotFoundException') throw error;
  });
  if (!deployed?.Configuration) return failed(check, `${FunctionName} is not deployed`, REDEPLOY);
  const { Environment, CodeSha256 } = deployed.Configuration;
  const version = Environment?.Variables?.PORTCULLIS_VERSION;
  if (version !== PACKAGE.version)
    return failed(check, `it is at version ${version ?? 'unknown'}, and this is ${PACKAGE.version}`, REDEPLOY);
  if (
    CodeSha256 !==
    createHash('sha256')
      .update(archiveOf(entry, settings, deployment))
      .digest('base64')
  ) {
    return failed(check, 'its code or settings are not the ones here, so a revocation may not be in force', REDEPLOY);
  }

  const { FunctionError, Payload } = await client.send(
    new InvokeCommand({ FunctionName, Payload: entry.example ? readFileSync(entry.example) : '{}' }),
  );
  const answer = cursorOn(JSON.parse(Payload?.transformToString() || 'null'));
  const status = answer.at('response').at('status');
  const broken =
    status.at('code').value === 500 ||
    (entry.example && answer.at('response').at('result').at('status').text === 'Failure');
  if (FunctionError || broken || !(answer.at('response').present || answer.at('ready').present)) {
    const cause = answer.at('errorMessage').text || status.at('message').text || 'it gave no proper answer';
    return failed(check, `it fails on its example: ${cause}`, `Read its log: sls logs -f ${entry.name}`);
  }
  return ok(check, `is at ${version}, and answers${entry.example ? ' its example' : ''}`);
}
