import { createHash } from 'node:crypto';

const MAX_FUNCTION_NAME = 64;

/** As Serverless would name it, if that fits. If not, the start of each part and a hash of the whole. */
export function functionName(deployment: string, name: string): string {
  const whole = `${deployment}-${name}`;
  if (whole.length <= MAX_FUNCTION_NAME) return whole;
  const hash = createHash('sha256').update(whole).digest('hex').slice(0, 8);
  return `${`${deployment.slice(0, 24)}-${name}`.slice(0, MAX_FUNCTION_NAME - 9)}-${hash}`;
}

export const deploymentName = (service: string, stage: string): string => `${service}-${stage}`;
