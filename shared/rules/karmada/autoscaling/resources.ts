import { karmadaResource } from '../suite.js';

export const federatedHpas = karmadaResource('autoscaling', 'FederatedHPA', 'federatedhpas', 'Namespaced');
export const cronFederatedHpas = karmadaResource('autoscaling', 'CronFederatedHPA', 'cronfederatedhpas', 'Namespaced');
