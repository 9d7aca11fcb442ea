import { mutating } from '../../../review/admission.js';
import { fillTexts, inside } from '../../../review/repair.js';
import { anything, int32, list, struct, textMap } from '../../../review/schema.js';
import { ensurePermanentId, permanentIdLabel } from '../permanent-id.js';
import { karmadaHook } from '../suite.js';
import { multiClusterServices } from './resources.js';

const ID_LABEL = permanentIdLabel(multiClusterServices);

export const mutateMultiClusterService = mutating({
  ...karmadaHook('mutate', multiClusterServices),
  summary: 'Adds the permanent id, or puts back the one that an update dropped',
  schema: struct({ metadata: struct({ labels: textMap }), spec: struct({ ports: list(struct({ port: int32 })) }) }),
  oldSchema: anything,
  repairs: inside({
    spec: inside({
      range: inside({ clusterNames: fillTexts }),
      serviceProvisionClusters: fillTexts,
      serviceConsumptionClusters: fillTexts,
    }),
  }),
  mutate({ object, oldObject, operation }) {
    // `kubectl replace` drops the label, and a new id would orphan the service's Works.
    const formerId = operation === 'UPDATE' ? oldObject?.at('metadata').at('labels').entry(ID_LABEL).text : '';
    ensurePermanentId(object.at('metadata').at('labels'), ID_LABEL, formerId);
  },
});
