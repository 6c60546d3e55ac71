import { hasPower } from '@/lib/model/host';
import type { Filter } from '../rule';

const WORDS: Record<string, string> = {
  maintenance: 'in maintenance',
  standby: 'on standby, to save power',
  'powered-off': 'powered off',
};

export const hostStatus: Filter = {
  id: 'host-status',
  label: 'Host enabled',
  summary: 'Hosts that are disabled, in maintenance, powered off or down take no VM.',
  kind: 'eligibility',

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
      const { status } = host.spec;
      if (!needsPower || hasPower(status)) return Infinity;
      refuse?.({ resource: 'status', needed: 'enabled', available: status, curable: false });
      return 0;
    },

  describe: ({ available }) => `The host is ${WORDS[available] ?? available}.`,
};

export const otherHost: Filter = {
  id: 'other-host',
  label: 'Another host',
  summary: 'A migration must change host.',
  kind: 'eligibility',
  onArrivalOnly: true,

  prepare({ sourceHost }) {
    if (sourceHost === null) return null;
    return (host, refuse) => {
      if (host.name !== sourceHost) return Infinity;
      refuse?.({ resource: 'host', needed: 'another host', available: sourceHost, curable: false });
      return 0;
    };
  },

  describe: () => 'The VM is already on this host.',
};

export const resizeHost: Filter = {
  id: 'resize-host',
  label: 'Host of a resize',
  summary:
    'Unless allow_resize_to_same_host is set, a VM that is resized must change host. On plain libvirt it stays.',
  kind: 'eligibility',
  reads: 'source',
  onArrivalOnly: true,
  prepare({ vm: { comesFrom } }, { settings, platform }) {
    const stays = !platform.hasScheduler;
    if (!comesFrom?.flavor || (settings.resizesOnSameHost && !stays)) return null;
    return ({ name }, refuse) => {
      if ((name === comesFrom.host) === stays) return Infinity;
      refuse?.({
        resource: 'host',
        needed: stays ? 'its own host' : 'another host',
        available: name,
        curable: false,
      });
      return 0;
    };
  },
  describe: ({ needed }) =>
    needed === 'another host'
      ? 'The VM is on this host, and allow_resize_to_same_host is not known to be set.'
      : 'A domain is resized on its own host. To use this one, migrate it first.',
};

export const clusterMaintenance: Filter = {
  id: 'cluster-maintenance',
  label: 'Cluster in maintenance',
  summary: 'Only highly available VMs may start. Any VM may still migrate.',
  kind: 'eligibility',
  reads: 'arrival',
  optional: true,
  clusterWide: true,
  onArrivalOnly: true,

  prepare({ vm, sourceHost }) {
    if (vm.highlyAvailable || sourceHost !== null) return null;
    return (_host, refuse) => {
      refuse?.({ resource: 'highly-available', needed: 'yes', available: 'no', curable: false });
      return 0;
    };
  },

  describe: () => 'The cluster is in maintenance: only highly available VMs may start.',
};
