/**
 * A template cannot upload a file, so the plugin puts the truststore in the deployment bucket before the stack is
 * updated. Its key is its hash: a new CA is then a change to the domain, and a rollback finds the former file.
 */
import { createHash } from 'node:crypto';
import type { Provider, Serverless } from './framework.js';

/** Under the prefix that `sls remove` empties, and in no folder that the clean-up after a deploy takes for an old one. */
export function truststoreKey(pem: string, { service }: Serverless, provider: Provider): string {
  const hash = createHash('sha256').update(pem).digest('hex');
  return `${provider.getDeploymentPrefix()}/${service.service}/${provider.getStage()}/truststore-${hash}.pem`;
}

export async function uploadTruststore(pem: string, serverless: Serverless, provider: Provider): Promise<void> {
  const { serverSideEncryption, sseKMSKeyId } = serverless.service.provider.deploymentBucketObject ?? {};
  const object = {
    Bucket: await provider.getServerlessDeploymentBucketName(),
    Key: truststoreKey(pem, serverless, provider),
    Body: pem,
    ContentType: 'application/x-pem-file',
    ServerSideEncryption: serverSideEncryption,
    SSEKMSKeyId: sseKMSKeyId,
  };
  if (!provider.getAwsSdkV3Config) {
    await provider.request('S3', 'putObject', object);
    return;
  }
  const { PutObjectCommand, S3Client } = await import('@aws-sdk/client-s3');
  await new S3Client(await provider.getAwsSdkV3Config()).send(new PutObjectCommand(object));
}
