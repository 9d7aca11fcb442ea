import type { Place } from './source.js';

export interface Finding extends Place {
  severity: 'error' | 'warning';
  /** `PropagationPolicy default/web` */
  object?: string;
  field?: string;
  message: string;
  /** Who found it: a webhook's path, `schema`, `apiserver` or `syntax`. */
  by: string;
}
