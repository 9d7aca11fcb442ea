/** What the policy mutators do to selectors. */
import type { Draft } from '../../../review/draft.js';
import { eachItem, filled, fillText, fillTexts, selector } from '../../../review/repair.js';

type Selectors = ({ namespace?: string | null } | null | undefined)[];

export function confineToNamespace(selectors: Draft<Selectors>, namespace: string | null | undefined): void {
  if (!namespace) return;
  for (const item of selectors.items()) if (!item.at('namespace').text) item.at('namespace').set(namespace);
}

export const resourceSelectorRepairs = eachItem(
  filled({ apiVersion: fillText, kind: fillText, labelSelector: selector }),
);

export const affinityRepairs = {
  clusterNames: fillTexts,
  exclude: fillTexts,
  labelSelector: selector,
  fieldSelector: selector,
};
