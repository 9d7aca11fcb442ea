import { mutating } from '../../review/admission.js';
import {
  drop,
  dropEmptyText,
  eachItem,
  eachValue,
  fillText,
  inside,
  respellLooseQuantity,
} from '../../review/repair.js';
import { int32, list, struct, text } from '../../review/schema.js';
import { decodable } from './decodable.js';
import { clusterDefinitions, kubeblocks } from './suite.js';

const Component = struct({
  probes: struct({ roleProbe: struct({}), roleProbeTimeoutAfterPodsReady: int32 }),
  horizontalScalePolicy: struct({ type: text }),
  systemAccounts: struct({ passwordConfig: struct({}) }),
});

const dropZero = drop(0);
const ports = eachItem(inside({ protocol: dropEmptyText }));
const quantities = eachValue(respellLooseQuantity);
const containers = eachItem(inside({ ports, resources: inside({ limits: quantities, requests: quantities }) }));
const updateStrategy = inside({ updateStrategy: dropEmptyText });
const probeTimings = { failureThreshold: dropZero, periodSeconds: dropZero, timeoutSeconds: dropZero };
const probe = inside(probeTimings);

const componentRepairs = inside({
  podSpec: inside({
    containers,
    initContainers: containers,
    volumes: eachItem(inside({ emptyDir: inside({ sizeLimit: respellLooseQuantity }) })),
  }),
  configSpecs: eachItem(
    inside({
      namespace: dropEmptyText,
      constraintRef: dropEmptyText,
      legacyRenderedConfigSpec: inside({ namespace: dropEmptyText, policy: dropEmptyText }),
    }),
  ),
  scriptSpecs: eachItem(inside({ namespace: dropEmptyText })),
  horizontalScalePolicy: inside({ type: dropEmptyText }),
  volumeTypes: eachItem(inside({ type: dropEmptyText })),
  consensusSpec: updateStrategy,
  replicationSpec: updateStrategy,
  statefulSpec: updateStrategy,
  rsmSpec: inside({
    roleProbe: inside({ ...probeTimings, successThreshold: dropZero, roleUpdateMechanism: dropEmptyText }),
  }),
  probes: inside({ roleProbe: probe, runningProbe: probe, statusProbe: probe }),
  service: inside({ ports }),
  monitor: inside({ exporterConfig: inside({ scrapePath: dropEmptyText }) }),
  volumeProtectionSpec: inside({ highWatermark: dropZero }),
  customLabelSpecs: eachItem(inside({ value: fillText })),
  serviceRefDeclarations: eachItem(
    inside({ serviceRefDeclarationSpecs: eachItem(inside({ serviceVersion: fillText })) }),
  ),
  systemAccounts: inside({
    passwordConfig: inside({ letterCase: dropEmptyText, length: dropZero, numDigits: dropZero }),
    accounts: eachItem(
      inside({
        provisionPolicy: inside({
          statements: inside({ creation: fillText }),
          secretRef: inside({ namespace: fillText }),
        }),
      }),
    ),
  }),
});

export const mutateClusterDefinition = mutating({
  suite: kubeblocks,
  name: 'mclusterdefinition.kb.io',
  path: '/mutate-apps-kubeblocks-io-v1alpha1-clusterdefinition',
  summary: 'Defaults the role probe timeout and the password config; turns Snapshot into CloneVolume',
  resource: clusterDefinitions,
  schema: struct({ spec: struct({ componentDefs: decodable(list(Component)) }) }),
  repairs: inside({ spec: inside({ type: dropEmptyText, componentDefs: eachItem(componentRepairs) }) }),
  mutate({ object }) {
    for (const component of object.at('spec').at('componentDefs').items()) {
      const accounts = component.at('systemAccounts');
      if (accounts.present) accounts.at('passwordConfig').default({});

      // Without probes even Snapshot stays. That looks like an oversight in KubeBlocks, but stored objects follow it.
      const probes = component.at('probes');
      if (!probes.present) continue;
      const timeout = probes.at('roleProbeTimeoutAfterPodsReady');
      if (!probes.at('roleProbe').present) timeout.remove();
      else if (!timeout.value) timeout.set(60);
      const scaling = component.at('horizontalScalePolicy').at('type');
      if (scaling.text === 'Snapshot') scaling.set('CloneVolume');
    }
  },
});
