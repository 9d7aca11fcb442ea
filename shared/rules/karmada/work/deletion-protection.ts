import { validatingDeletion } from '../../../review/admission.js';
import { anything } from '../../../review/schema.js';
import { karmada } from '../suite.js';

const LABEL = 'resourcetemplate.karmada.io/deletion-protected';

export const validateDeletionProtection = validatingDeletion({
  suite: karmada,
  name: 'resourcedeletionprotection.karmada.io',
  path: '/validate-resourcedeletionprotection',
  summary: 'Refuses to delete an object whose deletion-protected label is Always',
  resource: { group: '*', versions: ['*'], kind: '*', plural: '*', scope: '*' },
  onlyWithLabel: LABEL,
  schema: anything,
  validate({ oldObject }) {
    const protection = oldObject.at('metadata').at('labels').entry(LABEL);
    if (protection.text === 'Always')
      protection.forbidden('the object cannot be deleted until this label is taken off');
  },
});
