/** What it takes to run one cluster's standby in Kubernetes, as its `standby` setting describes it. */
import { LOOPBACK_HOSTS } from '../certs/authority.js';
import { certifiedHosts } from '../certs/inventory.js';
import { caFiles, serverFiles } from '../certs/layout.js';
import { hostOf } from '../live/host.js';
import { ACCOUNT, accountFor } from '../manifests/account.js';
import { isOwnServer, type Place, standbyOf } from '../manifests/endpoint.js';
import { type Service, webhooksOf } from '../service/service.js';
import type { ClusterSettings, Settings } from '../settings/settings.js';
import { UsageError } from '../terminal/usage-error.js';
import { podSettings } from './pod-settings.js';
import type { Workload } from './workload.js';

export interface Standby {
  workload: Workload;
  /** If the server's certificate lacks the standby's name, the hosts of one that has it, and that loses no other. */
  hostsToCertify?: string[];
  /** The files for the Secret, by their key in it. */
  certificates: Record<string, string>;
  ownRules: string[];
}

/** A URL may be a Service's name in the cluster that hosts the apiserver. Any other, the operator routes to the Service. */
function serviceAt({ url, service }: Place): Workload['service'] {
  const { hostname, port } = new URL(url);
  const [, name = 'portcullis-standby', namespace = ACCOUNT.namespace] =
    /^([^.]+)\.([^.]+)\.svc(?:\.|$)/.exec(hostname) ?? [];
  return service ?? { namespace, name, port: Number(port || 443) };
}

function placeOf(settings: Settings, cluster: ClusterSettings): Place {
  const place = standbyOf(cluster);
  if (!place) {
    const example = `standby: { service: { namespace: ${ACCOUNT.namespace}, name: portcullis-standby } }`;
    throw new UsageError(
      `The settings of the cluster ${cluster.name} name no standby. Add, for example:\n  ${example}`,
    );
  }
  // A Service's name means another Service in each cluster.
  const sharer =
    !place.service && settings.clusters.find((each) => each !== cluster && standbyOf(each)?.url === place.url);
  if (!sharer) return place;
  throw new UsageError(
    `${cluster.name} and ${sharer.name} have the same standby.url, and these pods would answer only one. Give each its own.`,
  );
}

export function standbyFor(
  service: Service,
  cluster: ClusterSettings,
  pods: Pick<Workload, 'image' | 'replicas'>,
): Standby {
  const { settings } = service;
  const place = placeOf(settings, cluster);
  const webhooks = webhooksOf(service, cluster);
  // Only a Service is sure to be in the cluster that calls it. Elsewhere the pod's account would open another cluster.
  const access = place.service ? { clusterRole: ACCOUNT.name } : 'kubeconfig';

  const { dir, truststore } = settings.certificates;
  const server = serverFiles(dir);
  const host = hostOf(place.url);
  const others = certifiedHosts(dir).filter((each) => !LOOPBACK_HOSTS.includes(each));
  return {
    workload: {
      image: pods.image,
      replicas: pods.replicas,
      service: serviceAt(place),
      settings: podSettings(service, cluster),
      stage: settings.stage,
      access: accountFor(webhooks, cluster, []) && access,
    },
    hostsToCertify: isOwnServer(host, dir) ? undefined : [...others, host],
    certificates: {
      'ca.crt': truststore ?? caFiles(dir).certificate,
      'tls.crt': server.certificate,
      'tls.key': server.key,
    },
    ownRules: webhooks.filter(({ own }) => own).map(({ name }) => name),
  };
}
