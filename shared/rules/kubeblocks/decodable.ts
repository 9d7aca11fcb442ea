/**
 * The CRD embeds a whole pod spec, whose numbers and quantities the apiserver checks less strictly than Go decodes
 * them. One stored misfit stops the controller's informer, so they are looked for by name, at any depth.
 */
import type { Fault } from '../../kube/fault.js';
import { isObject } from '../../kube/json.js';
import { checkedBy, int32, map, misfitFinder, type Schema } from '../../review/schema.js';
import { quantity } from '../../review/schemas/quantity.js';

const INT32_MEMBERS = new Set(
  `containerPort defaultMode failureThreshold hostPort initialDelaySeconds lun maxSkew maxSurge maxUnavailable
  minDomains mode partition periodSeconds port priority replicas roleProbeTimeoutAfterPodsReady scrapePort
  successThreshold targetPort timeoutSeconds weight`.split(/\s+/),
);

const misfitInInt32 = misfitFinder(int32);
const misfitInQuantity = misfitFinder(quantity);
const misfitInQuantities = misfitFinder(map(quantity));

/** By the names of the parent and the member. */
const QUANTITY_MEMBERS = new Map([
  ['resources', { limits: misfitInQuantities, requests: misfitInQuantities }],
  ['podSpec', { overhead: misfitInQuantities }],
  ['resourceFieldRef', { divisor: misfitInQuantity }],
  ['emptyDir', { sizeLimit: misfitInQuantity }],
] as [string, Record<string, typeof misfitInQuantity>][]);

function misfitIn(node: unknown, name = ''): Fault | undefined {
  if (Array.isArray(node)) {
    for (const [index, item] of node.entries()) {
      const fault = misfitIn(item);
      if (fault) return { ...fault, path: [index, ...fault.path] };
    }
  } else if (isObject(node)) {
    const quantities = QUANTITY_MEMBERS.get(name);
    for (const key in node) {
      const value = node[key];
      let fault: Fault | undefined;
      if (value === null) continue;
      if (quantities && Object.hasOwn(quantities, key)) fault = quantities[key]?.(value);
      else if (typeof value === 'object') fault = misfitIn(value, key);
      else if (typeof value !== 'string' && typeof value !== 'boolean' && INT32_MEMBERS.has(key))
        fault = misfitInInt32(value);
      if (fault) return { ...fault, path: [key, ...fault.path] };
    }
  }
}

/** The schema, for a value in which Go can also decode every number and quantity. */
export const decodable = <T>(schema: Schema<T>): Schema<T> => {
  const misfitInShape = misfitFinder(schema);
  return checkedBy((value) => misfitInShape(value) ?? misfitIn(value));
};
