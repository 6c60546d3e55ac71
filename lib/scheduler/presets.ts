import type { Policy } from '@/lib/model/cluster';
import type { ClusterView } from '@/lib/model/cluster-view';
import { canonicalJson } from '@/lib/model/collections';
import type { Platform } from '@/lib/model/platforms';

export interface Preset {
  id: string;
  label: string;
  summary: string;
  policy: Policy;
  /** The platform whose own policy it is. */
  platform?: Platform;
}

const GROUP_FILTERS = ['affinity', 'anti-affinity'];
const SOFT_GROUPS = { 'soft-affinity': 1, 'soft-anti-affinity': 1 };

const NOVA: Policy = {
  filters: GROUP_FILTERS,
  weighers: {
    ram: 1,
    cpu: 1,
    disk: 1,
    'io-ops': -1,
    'hypervisor-version': 1,
    pci: 1,
    'build-failures': -1_000_000,
    ...SOFT_GROUPS,
  },
  selector: 'scaled',
  properties: {},
  goal: 'defragment',
};

/** Nova's defaults, and every filter that does nothing until an aggregate or VM asks for it. */
export const DEFAULT_POLICY: Policy = {
  ...NOVA,
  filters: [
    ...GROUP_FILTERS,
    'aggregate-specs',
    'tenant-isolation',
    'isolated-aggregates',
    'type-affinity',
    'flavor-class',
    'aggregate-ratios',
    'flavor-cap',
    'host-affinity',
    'priority-memory',
  ],
  weighers: { ...NOVA.weighers, 'preferred-hosts': 20 },
};

function ovirt(
  goal: Policy['goal'],
  weighers: Policy['weighers'],
  moreFilters: string[] = [],
): Policy {
  return {
    filters: [...GROUP_FILTERS, 'host-affinity', 'cpu-overload', ...moreFilters],
    weighers: { 'preferred-hosts': 20, ...SOFT_GROUPS, ...weighers },
    selector: 'ranked',
    properties: {},
    goal,
  };
}

const EVEN = { 'even-load': 2, 'allocatable-memory': 1 };

export const PRESETS: readonly Preset[] = [
  {
    id: 'default',
    label: 'Headroom default',
    summary: "Nova's weighers, with the aggregate, class, priority and host-affinity filters on.",
    policy: DEFAULT_POLICY,
  },
  {
    id: 'nova',
    label: 'Nova defaults',
    summary: 'Nova as it is installed: server groups only, and VMs spread out.',
    policy: NOVA,
    platform: 'openstack',
  },
  {
    id: 'fill-first',
    label: 'Fill first',
    summary: 'Fills hosts before opening new ones, which keeps room for large VMs.',
    policy: {
      ...DEFAULT_POLICY,
      weighers: { ...DEFAULT_POLICY.weighers, ram: -1, cpu: -1, disk: 0 },
      goal: 'consolidate',
    },
  },
  {
    id: 'ovirt-none',
    label: 'oVirt: none',
    summary: 'The least CPU load and the most free memory win. Nothing is balanced afterwards.',
    policy: ovirt('none', EVEN),
    platform: 'ovirt',
  },
  {
    id: 'ovirt-evenly-distributed',
    label: 'oVirt: evenly_distributed',
    summary: 'Places as none does, and recommends moves that even out the load.',
    policy: ovirt('balance', EVEN),
    platform: 'ovirt',
  },
  {
    id: 'ovirt-power-saving',
    label: 'oVirt: power_saving',
    summary: 'The busiest host that is not overloaded wins.',
    policy: ovirt('consolidate', { 'power-saving-load': 2, 'allocatable-memory': -1 }),
    platform: 'ovirt',
  },
  {
    id: 'ovirt-vm-evenly-distributed',
    label: 'oVirt: vm_evenly_distributed',
    summary: 'The host with the fewest VMs wins.',
    policy: ovirt('balance', { 'num-instances': -2 }),
    platform: 'ovirt',
  },
  {
    id: 'ovirt-cluster-maintenance',
    label: 'oVirt: cluster_maintenance',
    summary: 'Only highly available VMs start.',
    policy: ovirt('none', EVEN, ['cluster-maintenance']),
    platform: 'ovirt',
  },
];

/** A simulated cluster may try any platform's policy. */
export function presetsFor({ cloud, settings }: ClusterView): Preset[] {
  return PRESETS.filter(({ platform }) => !cloud || !platform || platform === settings.platform);
}

/** The first preset that a policy equals. */
export function presetOf(policy: Policy): Preset | undefined {
  const textOf = (each: Policy) => canonicalJson({ ...each, filters: each.filters.toSorted() });
  return PRESETS.find((preset) => textOf(preset.policy) === textOf(policy));
}
