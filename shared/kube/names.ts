/** A set of strings, with the words that tell a user what belongs to it: "must be …". */
export interface Grammar {
  test(text: string): boolean;
  expected: string;
}

// Lengths are tested first, so no pattern ever meets a long string. All are ASCII, so characters are bytes.
const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const SUBDOMAIN = /^[a-z0-9]+(?:(?:-+|\.)[a-z0-9]+)*$/;
const NAME = /^[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?$/;

const isName = (text: string) => text.length <= 63 && NAME.test(text);

export const dnsLabel: Grammar = {
  test: (text) => text.length <= 63 && LABEL.test(text),
  expected: 'a DNS label: up to 63 of a-z, 0-9 and inner hyphens',
};

export const dns1035Label: Grammar = {
  test: (text) => dnsLabel.test(text) && text >= 'a',
  expected: 'a DNS label that starts with a letter: up to 63 of a-z, 0-9 and inner hyphens',
};

export const dnsSubdomain: Grammar = {
  test: (text) => text.length <= 253 && SUBDOMAIN.test(text),
  expected: 'a DNS name: up to 253 characters, in dot-separated parts of a-z, 0-9 and inner hyphens',
};

export const wildcardSubdomain: Grammar = {
  test: (text) => text.length <= 253 && text.startsWith('*.') && SUBDOMAIN.test(text.slice(2)),
  expected: '"*." and then a DNS name, such as *.example.com',
};

export const fullyQualifiedName: Grammar = {
  test(text) {
    const name = text.endsWith('.') ? text.slice(0, -1) : text;
    return dnsSubdomain.test(name) && name.includes('.') && name.split('.').every((part) => part.length <= 63);
  },
  expected: 'a domain name of two or more DNS labels, such as hook.example.com',
};

export const labelKey: Grammar = {
  test(text) {
    const slash = text.indexOf('/');
    return slash < 0 ? isName(text) : dnsSubdomain.test(text.slice(0, slash)) && isName(text.slice(slash + 1));
  },
  expected: 'a label key: an optional DNS name and "/", then 1 to 63 letters, digits and inner "-", "_" or "."',
};

export const labelValue: Grammar = {
  test: (text) => text === '' || isName(text),
  expected: 'a label value: up to 63 letters, digits and inner "-", "_" or "."',
};

export const annotationKey: Grammar = {
  // Go lower-cases U+0130 to a plain "i", where JavaScript adds a combining dot.
  test: (text) => labelKey.test(text.replaceAll('\u0130', 'i').toLowerCase()),
  expected: 'an annotation key: an optional DNS name and "/", then 1 to 63 letters, digits and inner "-", "_" or "."',
};

export const portName: Grammar = {
  test: (text) => text.length <= 15 && LABEL.test(text) && /[a-z]/.test(text) && !text.includes('--'),
  expected: 'a port name: up to 15 of a-z, 0-9 and single inner hyphens, with at least one letter',
};

export const pathSegment: Grammar = {
  test: (text) => text !== '.' && text !== '..' && !/[/%]/.test(text),
  expected: 'usable in a URL path: not "." or "..", and without "/" or "%"',
};

/** A resource that someone other than Kubernetes defines, such as `nvidia.com/gpu`. It comes in whole units. */
export const isExtendedResource = (name: string): boolean =>
  name.includes('/') &&
  !name.includes('kubernetes.io/') &&
  !name.startsWith('requests.') &&
  labelKey.test(`requests.${name}`);

export const isComputeResource = (name: string): boolean =>
  name === 'cpu' || name === 'memory' || name === 'ephemeral-storage';

export const containerResourceName: Grammar = {
  test: (name) =>
    labelKey.test(name) &&
    (name.includes('/')
      ? name.includes('kubernetes.io/') || isExtendedResource(name)
      : isComputeResource(name) || name.startsWith('hugepages-')),
  expected: 'cpu, memory, ephemeral-storage, hugepages-<size>, or a prefixed name such as example.com/gpu',
};
