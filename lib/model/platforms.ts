import type { Flavor } from './flavor';

export const PLATFORMS = ['openstack', 'ovirt', 'libvirt'] as const;
export type Platform = (typeof PLATFORMS)[number];

/** All that code outside `lib/drivers` may know of a platform. It never asks for one by name. */
export interface PlatformFacts {
  name: string;
  /**
   * Without one, Headroom is the scheduler. It pins and tunes each domain, resizes it where it is,
   * and alone knows the hosts' status, CPU sets and ratios, and the aggregates, groups and projects.
   */
  hasScheduler: boolean;
  /** The ids of the filters that it applies itself. The others are our policy alone. */
  enforces: readonly string[];
  /** It takes only a host for a VM, and picks the NUMA nodes and CPUs itself. */
  choosesCells: boolean;
  stoppedVmsKeepRoom: boolean;
  /** It admits only hosts that can run the cluster's CPU type, so any live migration suits. */
  hostsShareCpuModel: boolean;
  /** What it counts on a host for a VM, besides the VM's memory. */
  overheadMiB?(flavor: Pick<Flavor, 'vcpus' | 'memoryMiB'>): number;
  /** Maintenance would have it move a host's VMs away itself, to hosts of its own choice. */
  closesOnlyEmptyHosts: boolean;
  /** One command migrates all the members of a hard affinity group that share a host. */
  movesGroupsTogether: boolean;
  /** The jobs that Headroom cannot do there, each with the reason. */
  lacks: { evacuation?: string; resize?: string };
  /** A VM may have asked for an availability zone. */
  hasZones: boolean;
  /** It has flavors and projects of its own, which Headroom can write. Otherwise ours live only here. */
  hasCatalog: boolean;
  /** The `openstack` client and `nova.conf` configure it, and Nova's filters place its VMs. */
  runsNova: boolean;
  /** Without it, the hosts' files or a person must tell. */
  reportsLayouts: boolean;
  reportsPolicy: boolean;
  /** A new VM cannot be created without the connection's image. */
  needsImage: boolean;
  /** libvirt's domain has the VM's name, which is how metrics then know it. */
  namesDomainsAfterVms: boolean;
  /** What a sync takes from it, and a person therefore cannot edit here. */
  ownsQuotas: readonly OwnedQuota[];
  ownsVmOptions: readonly OwnedVmOption[];
}

type OwnedQuota = 'vms' | 'vcpus' | 'memoryMiB';
export type OwnedVmOption = 'hostAffinity' | 'highlyAvailable' | 'publicIp';

const ENFORCED_BY_ALL = [
  'host-status',
  'other-host',
  'affinity',
  'anti-affinity',
  'dedicated-cpus',
  'shared-vcpus',
  'memory',
  'resources',
  'numa',
  'refused-before',
  'disks',
];

/**
 * `VmOverheadCalculatorImpl` on x86: 64 MiB, the page tables, and 8 MiB for each vCPU and IO thread.
 * One IO thread and 32 MiB of video memory are assumed.
 */
export function ovirtOverheadMiB({
  vcpus,
  memoryMiB,
}: Pick<Flavor, 'vcpus' | 'memoryMiB'>): number {
  return 64 + Math.floor(memoryMiB / 512) + 8 * (vcpus + 1) + 32;
}

export const PLATFORM_FACTS: Record<Platform, PlatformFacts> = {
  openstack: {
    name: 'OpenStack',
    hasScheduler: true,
    enforces: [
      ...ENFORCED_BY_ALL,
      'quota',
      'zone',
      // Nova may enforce it, so nobody is told that the cloud would admit the move.
      'presumed-zone',
      'traits',
      'aggregate-specs',
      'tenant-isolation',
      'tenant-aggregates',
      'tenant-aggregate-required',
      'isolated-aggregates',
      'type-affinity',
      'disk',
      'instance-limit',
      'io-ops-limit',
      'providers',
      'pci-devices',
      'capabilities',
      'image-type',
      'image-devices',
      'cpu-shares',
      'nova-cell',
      'resize-host',
      'hypervisor-version',
      'cpu-model',
      'page-size',
    ],
    choosesCells: true,
    stoppedVmsKeepRoom: true,
    hostsShareCpuModel: false,
    closesOnlyEmptyHosts: false,
    movesGroupsTogether: false,
    lacks: {},
    hasZones: true,
    hasCatalog: true,
    runsNova: true,
    reportsLayouts: false,
    reportsPolicy: false,
    needsImage: true,
    namesDomainsAfterVms: false,
    ownsQuotas: ['vms', 'vcpus', 'memoryMiB'],
    ownsVmOptions: ['publicIp'],
  },
  ovirt: {
    name: 'oVirt',
    hasScheduler: true,
    enforces: [...ENFORCED_BY_ALL, 'cluster-maintenance', 'host-affinity', 'cpu-overload'],
    choosesCells: true,
    stoppedVmsKeepRoom: false,
    hostsShareCpuModel: true,
    overheadMiB: ovirtOverheadMiB,
    closesOnlyEmptyHosts: true,
    movesGroupsTogether: true,
    lacks: {
      evacuation:
        'oVirt restarts highly available VMs itself, once it has fenced their host. If it cannot, choose "Confirm host has been rebooted" in its portal.',
      resize: "oVirt has no flavors. Edit the VM's CPUs and memory in its portal.",
    },
    hasZones: false,
    hasCatalog: false,
    runsNova: false,
    reportsLayouts: true,
    reportsPolicy: true,
    needsImage: false,
    namesDomainsAfterVms: true,
    ownsQuotas: [],
    ownsVmOptions: ['hostAffinity', 'highlyAvailable'],
  },
  libvirt: {
    name: 'libvirt',
    hasScheduler: false,
    enforces: [],
    choosesCells: false,
    stoppedVmsKeepRoom: false,
    hostsShareCpuModel: false,
    closesOnlyEmptyHosts: false,
    movesGroupsTogether: false,
    lacks: {
      evacuation:
        'Plain libvirt keeps a domain only on its own host, and nothing would keep that host from starting it again. Bring the host back, or define the domain elsewhere yourself.',
    },
    hasZones: false,
    hasCatalog: false,
    runsNova: false,
    reportsLayouts: true,
    reportsPolicy: false,
    needsImage: false,
    namesDomainsAfterVms: true,
    ownsQuotas: [],
    ownsVmOptions: [],
  },
};

export const PLATFORM_CHOICES = PLATFORMS.map((value) => ({
  value,
  label: PLATFORM_FACTS[value].name,
}));

export function platformOf({ settings }: { settings: { platform: Platform } }): PlatformFacts {
  return PLATFORM_FACTS[settings.platform];
}
