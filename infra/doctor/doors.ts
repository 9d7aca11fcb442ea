import { existsSync, readFileSync } from 'node:fs';
import { type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { createSecureContext } from 'node:tls';
import { shorten } from '../../shared/kube/text.js';
import { daysUntil } from '../../shared/kube/time.js';
import { type PairFiles, readCertificates } from '../certs/layout.js';
import type { Endpoint } from '../manifests/endpoint.js';
import { EXPIRY_WARNING_DAYS } from '../serverless/monitoring.js';
import { type Diagnosis, failed, ok, skipped, warning } from './diagnosis.js';

const TIMEOUT_MILLIS = 15_000;

/** Resolves to the status and body, or to why there was no answer. */
function call(url: string, options: RequestOptions, body?: string): Promise<{ status?: number; said: string }> {
  return new Promise((resolve) => {
    const fail = (error: NodeJS.ErrnoException) => resolve({ said: error.code ?? error.message });
    request(url, { ...options, agent: false, signal: AbortSignal.timeout(TIMEOUT_MILLIS) }, (response) => {
      text(response).then((said) => resolve({ status: response.statusCode, said: shorten(said) }), fail);
    })
      .on('error', fail)
      .end(body);
  });
}

const outcomeOf = ({ status, said }: Awaited<ReturnType<typeof call>>) => (status ? `${status} ${said}` : said);

export async function* examineDoors(endpoint: Endpoint, cluster: string, client: PairFiles): AsyncGenerator<Diagnosis> {
  const { url, ca } = endpoint;
  if (endpoint.usesToken('/convert')) yield await examineTokenDoor(endpoint);
  if (!existsSync(client.certificate) || !existsSync(client.key)) {
    const remedy = `Run \`portcullis certs issue ${cluster}\`, or give --client-cert and --client-key.`;
    yield failed('certificate', `there is no ${client.certificate} with its key`, remedy);
    return;
  }
  const pair = { cert: readFileSync(client.certificate), key: readFileSync(client.key) };
  try {
    createSecureContext(pair);
  } catch {
    yield failed(
      'certificate',
      `${client.key} is not the key of ${client.certificate}`,
      'Give the two files of one pair, in PEM.',
    );
    return;
  }
  const daysLeft = daysUntil(Date.parse(readCertificates(client.certificate)[0].validTo));
  const renew = `Run \`portcullis certs renew ${cluster}\`, and install the new one.`;
  if (daysLeft < 0) yield failed('certificate', 'it has expired', renew);
  else if (daysLeft < EXPIRY_WARNING_DAYS) yield warning('certificate', `it ends in ${daysLeft} days`, renew);
  else yield ok('certificate', `it has ${daysLeft} days left`);

  const good = await call(`${url}/readyz`, { ca, ...pair });
  if (good.status !== 200) {
    const remedy =
      good.status === 403 || /RESET|ALERT|EPIPE/.test(good.said)
        ? 'Its CA must be in the deployed truststore, its name under `clusters`, and its serial not revoked. Then `sls deploy`.'
        : "See that the domain's DNS record points at the stack's DomainTarget. For an endpoint with a private CA, give --ca-file.";
    yield failed('with a certificate', `${url} gave ${outcomeOf(good)}`, remedy);
    yield skipped('without a certificate', 'a refusal proves nothing while nobody gets in');
    return;
  }
  yield ok('with a certificate', `${url} lets it in`);

  const bare = await call(`${url}/readyz`, { ca });
  if (bare.status === undefined || bare.status === 403)
    yield ok('without a certificate', `refused (${outcomeOf(bare)})`);
  else {
    const remedy = 'Something other than Portcullis ends TLS at this address. Point the name straight at the stack.';
    yield failed('without a certificate', `${url} answered ${bare.status}`, remedy);
  }
}

async function examineTokenDoor(endpoint: Endpoint): Promise<Diagnosis> {
  const { url, caBundle } = endpoint.clientConfig('/convert');
  const review = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'ConversionReview',
    request: { uid: 'doctor', objects: [] },
  };
  const options = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    ca: caBundle ? endpoint.ca : undefined,
  };
  const reply = await call(url, options, JSON.stringify(review));
  if (reply.status === 200) return ok('token door', 'the token opens /convert');
  return failed(
    'token door',
    `${url} gave ${outcomeOf(reply)}`,
    'Run `sls deploy` after `portcullis certs token`, and check --token-url.',
  );
}
