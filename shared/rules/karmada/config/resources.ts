import { karmadaResource } from '../suite.js';

export const interpreterWebhookConfigurations = karmadaResource(
  'config',
  'ResourceInterpreterWebhookConfiguration',
  'resourceinterpreterwebhookconfigurations',
  'Cluster',
);
export const interpreterCustomizations = karmadaResource(
  'config',
  'ResourceInterpreterCustomization',
  'resourceinterpretercustomizations',
  'Cluster',
);
