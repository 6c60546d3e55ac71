import { PLATFORMS } from '@/lib/model/cluster';
import type { Filter } from '../rule';

const WORDS: Record<string, string> = {
  maintenance: 'in maintenance',
  'powered-off': 'powered off',
};

export const hostStatus: Filter = {
  id: 'host-status',
  label: 'Host enabled',
  summary: 'Hosts that are disabled, in maintenance or powered off take no VM.',
  kind: 'eligibility',
  enforcedBy: PLATFORMS,

  prepare: () => (host, refuse) => {
    const { status } = host.spec;
    if (status === 'enabled') return Infinity;
    refuse?.({ resource: 'status', needed: 'enabled', available: status, curable: false });
    return 0;
  },

  // VMs keep running on a disabled host, but not on one without power.
  prepareForPlaced:
    ({ vm }) =>
    (host, refuse) => {
      const needsPower = vm.state === 'running' || vm.claim !== null;
      if (!needsPower || host.spec.status !== 'powered-off') return Infinity;
      refuse?.({ resource: 'status', needed: 'enabled', available: 'powered-off', curable: false });
      return 0;
    },

  describe: ({ available }) => `The host is ${WORDS[available] ?? available}.`,
};
