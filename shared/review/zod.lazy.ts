/** To load zod and build its nodes is a third of a cold start, and an object that fits its outline needs neither. */
import english from 'zod/v4/locales/en.js';

export { array, boolean, custom, nullish, object, safeParse, string, unknown } from 'zod/mini';
export const inEnglish = english().localeError;
