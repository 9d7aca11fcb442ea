import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { member } from '../../shared/kube/json.js';

/** What `serverless.yml` says, so that the commands default to what `sls deploy` does. A variable leaves a member unknown. */
export function serverlessDefaults(folder: string): { service?: string; stage?: string; region?: string } {
  const file = join(folder, 'serverless.yml');
  // Silent, because CloudFormation's tags are unknown here and do not matter.
  const document = existsSync(file) ? parse(readFileSync(file, 'utf8'), { logLevel: 'silent' }) : undefined;
  const plain = (value: unknown) => (typeof value === 'string' && !value.includes('${') ? value : undefined);
  const provider = member(document, 'provider');
  return {
    service: plain(member(document, 'service')),
    stage: plain(member(provider, 'stage') ?? 'dev'),
    region: plain(member(provider, 'region') ?? 'us-east-1'),
  };
}
