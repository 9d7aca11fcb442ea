// The commands tell Portcullis's entries in TypeScript, and the scripts in shell. The two must agree.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storedConfiguration } from '../../infra/live/configurations.ts';
import { idOf, survey } from '../../infra/manifests/give-back.ts';
import { ENDPOINTS_ANNOTATION, OWN_PREFIX, ownEntries, SERVICE_LABEL } from '../../infra/manifests/ownership.ts';
import { Script } from '../../infra/manifests/script.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { scratch } from '../support/processes.ts';

// With no rules, none is ever called.
const webhooks = [
  { url: 'https://127.0.0.1:9/validate-a' },
  { url: 'https://127.0.0.1:9' },
  { url: 'https://127.0.0.1:90/validate-a' },
  { url: 'https://127.0.0.2:9/validate-a' },
  { service: { namespace: 'hooks', name: 'spare' } },
  { service: { namespace: 'hooks', name: 'spare-other' } },
].map((clientConfig, index) => ({
  name: `e${index}.example.com`,
  clientConfig,
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
}));

const configurations = [OWN_PREFIX, 'original-', 'by-hand-']
  .flatMap((prefix) => [undefined, '', 'ours', 'theirs'].map((service) => [prefix, service]))
  .flatMap((each) => [undefined, '', 'https://127.0.0.2:9 hooks/spare'].map((recorded) => [...each, recorded]))
  .map(([prefix, service, recorded], index) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: {
      name: prefix + index,
      labels: { [SERVICE_LABEL]: service },
      annotations: { [ENDPOINTS_ANNOTATION]: recorded },
    },
    webhooks,
  }));

test('the survey of the scripts finds just the entries that ownEntries does', async () => {
  const plane = await startControlPlane({ crds: [] });
  await plane.must(['create', '-f', '-'], configurations);
  const originals = configurations.map(({ metadata }) => metadata.name).filter((name) => name.startsWith('original-'));
  const owner = { service: 'ours', endpoints: ['https://127.0.0.1:9'], originals };

  const { items } = JSON.parse(await plane.must(['get', 'validatingwebhookconfigurations', '-o', 'json']));
  const expected = items.flatMap((item) => {
    const stored = storedConfiguration('validating', item);
    const ours = ownEntries(stored, owner).map(({ name }) => name);
    return ours.length > 0 ? [[idOf(stored), webhooks.length - ours.length, ...ours].join(' ')] : [];
  });
  const script = new Script('survey', 'Prints the survey.');
  survey(script, owner);
  script.add('echo "$survey"');
  const printed = await plane.script(join(scratch({ 'survey.sh': script.text }), 'survey.sh'));
  expect(printed.trim().split('\n')).toEqual(expected);
  expect(expected).toHaveLength(21);
});
