import { type Fault, formatFault } from '../kube/fault.js';

/** The code and reason of a refusal. Controllers act on both. */
export interface DenialStyle {
  code: number;
  reason?: string;
}

export const UNREADABLE: DenialStyle = { code: 400 };
export const BAD_REQUEST: DenialStyle = { code: 400, reason: 'BadRequest' };
export const FORBIDDEN: DenialStyle = { code: 403, reason: 'Forbidden' };
export const TOO_LARGE: DenialStyle = { code: 413, reason: 'RequestEntityTooLarge' };
export const INVALID: DenialStyle = { code: 422, reason: 'Invalid' };
export const FAILED: DenialStyle = { code: 500 };

export interface Denial extends DenialStyle {
  faults: Fault[];
  /** The object that was judged, which an `Invalid` status names. */
  subject?: { group: string; kind: string; name: string };
}

/** What a webhook makes of a request. Without a denial, it is allowed. */
export interface Verdict {
  denial?: Denial;
  warnings?: Fault[];
  /** A JSON Patch, as JSON text. */
  patch?: string;
  convertedObjects?: unknown[];
}

export const deny = (style: DenialStyle, fault: Fault | string): Verdict => ({
  denial: { ...style, faults: [typeof fault === 'string' ? { path: [], detail: fault } : fault] },
});

/** One fault stands alone; several go in brackets, as the apiserver's own do. */
export function denialMessage({ faults }: Denial): string {
  const lines = [...new Set(faults.map(formatFault))];
  return lines.length > 1 ? `[${lines.join(', ')}]` : lines.join('');
}
