import type { Field } from '../../../kube/field.js';
import { isIpAddress } from '../../../kube/ip.js';
import { checkMetadata, checkMetadataUpdate } from '../../../kube/metadata.js';
import { dns1035Label, dnsSubdomain, pathSegment, portName, wildcardSubdomain } from '../../../kube/names.js';
import { validating } from '../../../review/admission.js';
import { type Infer, int32, list, struct, text, texts } from '../../../review/schema.js';
import { METADATA_READS, metadata } from '../../../review/schemas/metadata.js';
import { karmadaHook } from '../suite.js';
import { checkLoadBalancerStatus, LoadBalancerStatus } from './load-balancer.js';
import { multiClusterIngresses } from './resources.js';

const Backend = struct({
  service: struct({ name: text, port: struct({ name: text, number: int32 }) }),
  resource: struct({ apiGroup: text, kind: text, name: text }),
});
const HttpPath = struct({ path: text, pathType: text, backend: Backend });
const Spec = struct({
  ingressClassName: text,
  defaultBackend: Backend,
  rules: list(struct({ host: text, http: struct({ paths: list(HttpPath) }) })),
  tls: list(struct({ hosts: texts, secretName: text })),
});
const Ingress = struct({ metadata, spec: Spec, status: LoadBalancerStatus });

export const validateMultiClusterIngress = validating({
  ...karmadaHook('validate', multiClusterIngresses),
  summary: 'Checks hosts, paths, backends and TLS entries, as Kubernetes does for an Ingress',
  schema: Ingress,
  oldSchema: Ingress,
  reads: [...METADATA_READS, ['spec'], ['status']],
  validate({ object, oldObject }) {
    checkMetadata(object.at('metadata'));
    checkSpec(object.at('spec'));
    if (!oldObject) return;
    checkMetadataUpdate(object.at('metadata'), oldObject.at('metadata'));
    checkLoadBalancerStatus(object.at('status'), oldObject.at('status'));
  },
});

function checkSpec(spec: Field<Infer<typeof Spec>>): void {
  if (spec.at('defaultBackend').present) checkBackend(spec.at('defaultBackend'));
  else if (!spec.at('rules').hasItems) spec.invalid('needs a defaultBackend or at least one rule');

  for (const rule of spec.at('rules').items()) {
    const host = rule.at('host');
    if (isIpAddress(host.text)) host.invalid('must be a name, since requests are not routed by address');
    else if (host.text) checkHost(host);
    const paths = rule.at('http').at('paths');
    if (rule.at('http').present && paths.notEmpty()) paths.items().forEach(checkPath);
  }
  for (const tls of spec.at('tls').items()) {
    tls.at('hosts').items().forEach(checkHost);
    if (tls.at('secretName').text) tls.at('secretName').matches(dnsSubdomain);
  }
  if (spec.at('ingressClassName').present) spec.at('ingressClassName').matches(dnsSubdomain);
}

function checkHost(host: Field<string>): void {
  host.matches(host.text.includes('*') ? wildcardSubdomain : dnsSubdomain);
}

function checkPath(entry: Field<Infer<typeof HttpPath>>): void {
  const type = entry.at('pathType');
  const path = entry.at('path');
  if (!type.present) type.required('must be Exact, Prefix or ImplementationSpecific');
  else if (type.oneOf(['Exact', 'Prefix', 'ImplementationSpecific'])) {
    const strict = type.text !== 'ImplementationSpecific';
    if ((strict || path.text) && !path.text.startsWith('/')) path.invalid('must start with "/"');
    if (strict && /\/\/|\/\.\.?(?:\/|$)|%2f/i.test(path.text)) {
      path.invalid('must hold no "//", no "%2f", and no segment "." or ".."');
    }
  }
  checkBackend(entry.at('backend'));
}

function checkBackend(backend: Field<Infer<typeof Backend>>): void {
  const service = backend.at('service');
  const resource = backend.at('resource');
  if (service.present === resource.present) {
    backend.invalid('needs exactly one of service and resource');
  } else if (service.present) {
    if (service.at('name').notEmpty()) service.at('name').matches(dns1035Label);
    const port = service.at('port');
    const [name, number] = [port.at('name'), port.at('number')];
    if (name.text && number.value) port.invalid('may have a name or a number, not both');
    else if (name.text) name.matches(portName);
    else if (number.value) number.inRange(1, 65535);
    else port.required('needs a name or a number');
  } else {
    if (resource.at('apiGroup').present) resource.at('apiGroup').matches(dnsSubdomain);
    for (const part of [resource.at('kind'), resource.at('name')]) if (part.notEmpty()) part.matches(pathSegment);
  }
}
