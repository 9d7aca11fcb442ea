import { dnsLabel, type Grammar } from '../../kube/names.js';

export const clusterName: Grammar = {
  test: (text) => text.length <= 48 && dnsLabel.test(text),
  expected: 'a cluster name: 1 to 48 of a-z, 0-9 and inner hyphens',
};
