import type { Weigher } from '../rule';

export const preferredHosts: Weigher = {
  id: 'preferred-hosts',
  label: 'Preferred hosts',
  summary: 'Follows a VM that should, or should not, run on certain hosts.',
  scaling: 'min-max',
  isPreference: true,

  prepare({ vm }) {
    const rule = vm.hostAffinity?.rule;
    if (rule !== 'should' && rule !== 'should-not') return null;
    const named = new Set(vm.hostAffinity?.hosts);
    return (host) => (named.has(host.name) === (rule === 'should') ? 1 : 0);
  },
};
