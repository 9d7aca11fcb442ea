/**
 * A deploy cannot see a cluster, but it can see that the registrations which the settings call for are not those of the
 * deploy before. Until they are applied, an apiserver may skip the very calls that a new setting is meant for.
 */
import { APPLY_AGAIN, wiringFingerprint } from '../manifests/staleness.js';
import type { Service } from '../service/service.js';
import { UsageError } from '../terminal/usage-error.js';
import type { Bucket } from './bucket.js';
import type { Provider } from './framework.js';

const RECORD = 'wiring.json';

/**
 * Asked before a deploy, of a function that every stack has. A missing record cannot tell, for version 0.1.0 kept none,
 * and neither can the stack, which a first deploy that failed leaves behind.
 */
export async function isFirstDeploy(provider: Provider, FunctionName: string): Promise<boolean> {
  const config = await provider.getAwsSdkV3Config?.();
  const asking = config
    ? new (await import('@aws-sdk/client-lambda')).Lambda(config).getFunction({ FunctionName })
    : provider.request('Lambda', 'getFunction', { FunctionName });
  return asking.then(
    () => false,
    (error) => (error.providerError?.code ?? error.name) === 'ResourceNotFoundException',
  );
}

/** Resolves to the warnings that are due. Without an earlier record every cluster counts as changed, unless `isFirst`. */
export async function recordWiring(service: Service, bucket: Bucket, isFirst = false): Promise<string[]> {
  const former: Record<string, string> = JSON.parse(await bucket.read(RECORD).catch(() => '{}'));
  const warnings: string[] = [];
  const present = service.settings.clusters.flatMap((cluster): [string, string][] => {
    try {
      return [[cluster.name, wiringFingerprint(service, cluster)]];
    } catch (error) {
      // The stack is deployed by now, and one cluster that cannot be registered must not make that look failed.
      if (!(error instanceof UsageError)) throw error;
      warnings.push(error.message);
      return [];
    }
  });
  const changed = present.filter(([name, fingerprint]) => former[name] !== fingerprint).map(([name]) => name);
  if (changed.length === 0) return warnings;
  await bucket.write(RECORD, JSON.stringify(Object.fromEntries(present)), 'application/json');
  if (isFirst) return warnings;
  return [
    ...warnings,
    `This deploy needs new registrations or rights in: ${changed.join(', ')}. Until they are applied, an apiserver may skip calls that these settings would refuse. ${APPLY_AGAIN} \`portcullis doctor --kubeconfig\` confirms it.`,
  ];
}
