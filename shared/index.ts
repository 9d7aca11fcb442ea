/** What the built-in webhooks are made of, for rules of your own. No rule is exported here, so none gets into your bundles. */

export { parseDuration } from './kube/duration.js';
export type { Fault } from './kube/fault.js';
export type { Field } from './kube/field.js';
export { isIpAddress } from './kube/ip.js';
export { isObject, type JsonObject, member } from './kube/json.js';
export { checkAnnotations, checkLabelSelector, checkLabels } from './kube/labels.js';
export { checkMetadata, checkMetadataUpdate } from './kube/metadata.js';
export * from './kube/names.js';
export { formatQuantity, parseQuantity, type Quantity, quantityOf, toNanos } from './kube/quantity.js';
export type { Resource } from './kube/resource.js';
export { quote } from './kube/text.js';
export { formatTime, parseTime } from './kube/time.js';
export { parseHttpsUrl } from './kube/url.js';
export { type Handler, lambda } from './lambda/handler.js';
export { type Mutation, mutating, type Validation, validating, validatingDeletion } from './review/admission.js';
export type { Cluster } from './review/cluster.js';
export type { Suite } from './review/declaration.js';
export type { Draft } from './review/draft.js';
export { anything, flag, type Infer, int32, int64, list, map, struct, text, textMap, texts } from './review/schema.js';
export { duration } from './review/schemas/duration.js';
export { metadata } from './review/schemas/metadata.js';
export { quantity } from './review/schemas/quantity.js';
export { labelSelector } from './review/schemas/selector.js';
export { time } from './review/schemas/time.js';
export { BAD_REQUEST, FORBIDDEN, INVALID } from './review/verdict.js';
export type { Webhook } from './review/webhook.js';
export * as z from './zod.js';
