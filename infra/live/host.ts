/** A URL has an IPv6 address in brackets. Certificates, NO_PROXY and Go have it without. */
export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, '');

export const hostOf = (url: string | URL): string => withoutBrackets(new URL(url).hostname);
