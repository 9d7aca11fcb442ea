import { mutating } from '../../../review/admission.js';
import { all, eachItem, filled, fillText, fillTexts, inside } from '../../../review/repair.js';
import { list, struct, text } from '../../../review/schema.js';
import { karmadaHook } from '../suite.js';
import { overridePolicies } from './resources.js';
import { affinityRepairs, confineToNamespace, resourceSelectorRepairs } from './selector-edits.js';

const targetCluster = inside(affinityRepairs);
const containerOverriders = eachItem(inside({ containerName: fillText, value: fillTexts }));
const subPaths = eachItem(inside({ subPath: fillText }));

const overriders = {
  plaintext: eachItem(inside({ path: fillText })),
  imageOverrider: eachItem(inside({ predicate: inside({ path: fillText }) })),
  commandOverrider: containerOverriders,
  argsOverrider: containerOverriders,
  fieldOverrider: eachItem(inside({ fieldPath: fillText, json: subPaths, yaml: subPaths })),
};

export const mutateOverridePolicy = mutating({
  ...karmadaHook('mutate', overridePolicies),
  summary: "Gives each selector the policy's namespace",
  schema: struct({ spec: struct({ resourceSelectors: list(struct({ namespace: text })) }) }),
  repairs: inside({
    spec: filled({
      resourceSelectors: resourceSelectorRepairs,
      overrideRules: eachItem(filled({ targetCluster, overriders: filled(overriders) })),
      targetCluster,
      // Only here, in the deprecated form that the validator lets pass, does a repaired null entry get admitted.
      overriders: all(inside({ fieldOverrider: eachItem(filled()) }), inside(overriders)),
    }),
  }),
  mutate({ object, request }) {
    confineToNamespace(object.at('spec').at('resourceSelectors'), request.namespace);
  },
});
