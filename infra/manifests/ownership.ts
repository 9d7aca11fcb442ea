/**
 * Which entries of a cluster's webhook configurations are Portcullis's own.
 *
 * A label cannot tell alone: an installer that applies its registrations again leaves the label where it is.
 * So an entry is ours while it points at one of our endpoints, and each configuration records which those are.
 */
import type { ClientConfig, Entry, StoredConfiguration } from '../live/configurations.js';

/** On each object that Portcullis owns outright. Its value keeps two services in one cluster apart. */
export const SERVICE_LABEL = 'portcullis.service';
/** On each configuration in which Portcullis has entries: their endpoints, with spaces between. */
export const ENDPOINTS_ANNOTATION = 'portcullis.endpoints';
/** Starts the names of the configurations and conditions that Portcullis adds. */
export const OWN_PREFIX = 'portcullis-';

export interface Owner {
  service: string;
  /** Each a base URL, or a Service as `namespace/name`. They find the entries of a configuration that has no record. */
  endpoints: string[];
  /** The configurations of the projects that a suite stands in for. */
  originals: string[];
}

export const addressOf = ({ url, service }: ClientConfig): string =>
  url ?? (service ? `${service.namespace}/${service.name}` : '');

/** The address without its path. */
export const serverOf = (client: ClientConfig): string => (client.url ? new URL(client.url).origin : addressOf(client));

export const isAt = (client: ClientConfig, endpoints: string[]): boolean =>
  endpoints.some((endpoint) => `${addressOf(client)}/`.startsWith(`${endpoint}/`));

export const recordedEndpoints = ({ annotations }: StoredConfiguration): string[] =>
  annotations[ENDPOINTS_ANNOTATION]?.split(' ').filter(Boolean) ?? [];

/** `survey` in give-back.ts is this function as the scripts run it, with nothing but kubectl. A test holds the two together. */
export function ownEntries(stored: StoredConfiguration, { service, endpoints, originals }: Owner): Entry[] {
  const { name, labels, webhooks } = stored;
  const recorded = recordedEndpoints(stored);
  // A configuration that someone wrote by hand is theirs, wherever it points.
  const couldBeOurs = recorded.length > 0 || name.startsWith(OWN_PREFIX) || originals.includes(name);
  if (!couldBeOurs || (labels[SERVICE_LABEL] || service) !== service) return [];
  return webhooks.filter(({ clientConfig }) => isAt(clientConfig, [...endpoints, ...recorded]));
}

export const withEndpoints = (owner: Owner, more: string[]): Owner => ({
  ...owner,
  endpoints: [...new Set([...owner.endpoints, ...more])],
});
