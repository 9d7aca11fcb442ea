/** Every gate that Karmada v1.18 knows, since one flag is often shared by all its components. Two of them reach a rule. */
const KARMADA_GATES = {
  AllAlpha: [
    'FederatedQuotaEnforcement',
    'LoggingAlphaOptions',
    'MultiClusterService',
    'MultiplePodTemplatesScheduling',
    'PriorityBasedScheduling',
    'PropagationPolicyPreemption',
    'ResourceQuotaEstimate',
    'SchedulingOvercommitProtection',
    'StatefulFailoverInjection',
    'WorkloadAffinity',
  ],
  AllBeta: [
    'ContextualLogging',
    'ControllerPriorityQueue',
    'CustomizedClusterResourceModeling',
    'Failover',
    'GracefulEviction',
    'LoggingBetaOptions',
    'PropagateDeps',
  ],
};

/** Of Open Cluster Management and Cluster API. `AllAlpha` and `AllBeta` leave them alone. */
const OTHER_GATES = ['DefaultClusterSet', 'MachineTaintPropagation'];

export const FEATURE_GATES = [...Object.entries(KARMADA_GATES).flat(2), ...OTHER_GATES].sort();

/** Spells out `AllAlpha` and `AllBeta`. A gate that is named itself keeps its own value. */
export function expandGates(gates: Record<string, boolean | undefined>): Record<string, boolean> {
  const expanded: Record<string, boolean> = {};
  for (const [name, value] of Object.entries(gates)) {
    if (value === undefined) continue;
    if (name !== 'AllAlpha' && name !== 'AllBeta') expanded[name] = value;
    else for (const gate of KARMADA_GATES[name]) expanded[gate] ??= value;
  }
  return expanded;
}
