export interface Diagnosis {
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  /** What was looked at. */
  check: string;
  detail: string;
  /** How to mend it. */
  remedy?: string;
}

export const ok = (check: string, detail: string): Diagnosis => ({ status: 'ok', check, detail });
export const skipped = (check: string, detail: string): Diagnosis => ({ status: 'skipped', check, detail });
export const warning = (check: string, detail: string, remedy: string): Diagnosis => ({
  status: 'warning',
  check,
  detail,
  remedy,
});
export const failed = (check: string, detail: string, remedy: string): Diagnosis => ({
  status: 'failed',
  check,
  detail,
  remedy,
});
