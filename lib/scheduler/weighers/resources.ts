import { freeIn } from '../devices/pci';
import type { Weigher } from '../rule';

/* Nova's own weighers, with its quirks, so that the same host wins. */

export const ram: Weigher = {
  id: 'ram',
  label: 'Free memory',
  summary:
    'Positive spreads VMs to the most free memory, ignoring the ratio. Negative fills hosts first.',
  scaling: 'from-zero',
  prepare: () => (host) => host.total.memoryMiB - host.spec.reservedMemoryMiB - host.used.memoryMiB,
};

export const cpu: Weigher = {
  id: 'cpu',
  label: 'Free vCPUs',
  summary: 'Positive spreads VMs to the most free vCPUs. Negative fills hosts first.',
  scaling: 'from-zero',
  // Nova counts only shared CPUs as capacity here, yet pinned guests as use.
  prepare: () => (host) => host.total.sharedVcpus * host.spec.cpuRatio - host.used.vcpus,
};

export const disk: Weigher = {
  id: 'disk',
  label: 'Free disk',
  summary: 'Positive spreads VMs to the most free disk. Negative fills hosts first.',
  scaling: 'from-zero',
  prepare: () => (host) =>
    (host.spec.diskGiB ?? NaN) - host.spec.reservedDiskGiB - host.used.diskGiB,
};

export const ioOps: Weigher = {
  id: 'io-ops',
  label: 'IO operations',
  summary: 'Negative avoids hosts that are busy building VMs.',
  scaling: 'from-zero',
  prepare: () => (host) => host.used.ioOps,
};

export const numInstances: Weigher = {
  id: 'num-instances',
  label: 'VM count',
  summary: 'Positive prefers the hosts with the most VMs, and negative those with the fewest.',
  scaling: 'min-max',
  prepare: () => (host) => host.used.vms,
};

/** oVirt's `max_scheduling_memory`. */
export const allocatableMemory: Weigher = {
  id: 'allocatable-memory',
  label: 'Allocatable memory',
  summary: 'Positive prefers the most memory left under the ratio, and negative the least.',
  scaling: 'from-zero',
  prepare: () => (host) => host.capacity.memoryMiB - host.used.memoryMiB,
};

export const newestHypervisor: Weigher = {
  id: 'hypervisor-version',
  label: 'Hypervisor version',
  summary: 'Positive prefers the hosts with the newest hypervisor.',
  scaling: 'min-max',
  prepare: (_request, { has }) =>
    has.hypervisorVersions ? (host) => host.spec.hypervisorVersion ?? NaN : null,
};

/** `nova/scheduler/weights/pci.py` */
const MOST_DEVICES = 8192;

export const fewestDevices: Weigher = {
  id: 'pci',
  label: 'Free PCI devices',
  summary:
    'Positive prefers the hosts with the fewest free PCI devices, which keeps the others free.',
  scaling: 'min-max',
  prepare(_request, { has }) {
    if (!has.devices) return null;
    return ({ devices }) => {
      const free = devices ? freeIn(devices.pciPools, devices.account.free) : 0;
      return MOST_DEVICES - Math.min(free, MOST_DEVICES - 1);
    };
  },
};

export const buildFailures: Weigher = {
  id: 'build-failures',
  label: 'Failed builds',
  summary:
    "Negative avoids hosts on which builds have just failed. Only Nova's database tells of those.",
  scaling: 'min-max',
  prepare: (_request, { has }) => (has.failedBuilds ? (host) => host.spec.failedBuilds ?? 0 : null),
};
