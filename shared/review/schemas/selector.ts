import { list, struct, text, textMap, texts } from '../schema.js';

export const requirements = list(struct({ key: text, operator: text, values: texts }));

export const labelSelector = struct({ matchLabels: textMap, matchExpressions: requirements });
