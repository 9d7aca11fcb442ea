/**
 * The annotation that carries, on a v1alpha1 binding, the members that only v1alpha2 has. Clients store such objects,
 * so every later release must go on reading format 1: `1:` and JSON, or `1z:` and that JSON deflated, in base64.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { isObject, type JsonObject, parseJson, stringifyJson } from '../../../kube/json.js';
import { annotationBytes, MAX_ANNOTATION_BYTES } from '../../../kube/labels.js';
import { MAX_REVIEW_BYTES } from '../../../review/codec.js';
import { Unreadable } from '../../../review/object.js';

export const REMAINDER = 'portcullis.conversion/v1alpha2';

const unreadable = (detail: string) =>
  new Unreadable({ path: ['metadata', 'annotations', { key: REMAINDER }], detail });

/** The apiserver holds the converted annotations, these `others` included, to its usual limit. */
export function packRemainder(remainder: JsonObject, others: JsonObject): string {
  const room = MAX_ANNOTATION_BYTES - annotationBytes(others) - REMAINDER.length;
  const json = stringifyJson(remainder);
  if (Buffer.byteLength(json) + 2 <= room) return `1:${json}`;
  const packed = `1z:${deflateRawSync(json).toString('base64')}`;
  if (packed.length <= room) return packed;
  throw unreadable('has no room for what v1alpha1 cannot hold, even compressed: use v1alpha2 for this binding');
}

export function unpackRemainder(annotation: unknown): JsonObject {
  const [, compressed, payload = ''] = /^1(z?):(.*)$/s.exec(String(annotation)) ?? [];
  try {
    const bytes = compressed
      ? inflateRawSync(Buffer.from(payload, 'base64'), { maxOutputLength: MAX_REVIEW_BYTES })
      : payload;
    const remainder = parseJson(bytes.toString());
    if (isObject(remainder)) return remainder;
  } catch {
    // Refused below: to carry on without it would erase those members from storage.
  }
  throw unreadable('is damaged: read the binding afresh and leave this annotation as it is');
}
