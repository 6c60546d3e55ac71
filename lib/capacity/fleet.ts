import { compareNames, groupBy, sum } from '@/lib/model/collections';
import type { Host, HostStatus } from '@/lib/model/host';
import { heldCpus } from '@/lib/model/vm';
import type { CellState } from '@/lib/scheduler/state/cell-state';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostAmounts, HostState } from '@/lib/scheduler/state/host-state';
import { floatingMemoryOn, type Totals, type Use, unlocatedCpusOf } from './host-map';
import { capacityInForce } from './ratio-drift';

export const MEASURES = ['cpu', 'dedicated', 'shared', 'memory', 'load'] as const;
export type Measure = (typeof MEASURES)[number];

export interface FleetHost {
  name: string;
  status: HostStatus;
  /** Unless it is `all`, there is one bar, for the whole host. */
  known: Host['known'];
  lacksNuma?: boolean;
  vms: number;
  /** Two VMs are pinned to one CPU, or one outside the dedicated set. */
  conflict: boolean;
  /** How full each NUMA node is, in percent. Null where the measure does not apply or is unknown. */
  bars: (number | null)[];
}

export interface FleetGroup {
  /** The aggregates that these hosts are in. */
  aggregates: string[];
  /** In their place, for hosts that have something else in common. */
  title?: string;
  hosts: FleetHost[];
}

/** Every host once, grouped with the hosts that are in the same aggregates. */
export function fleetGroups(state: ClusterState, measure: Measure): FleetGroup[] {
  const groups = Array.from(
    groupBy(state.hosts, (host) => host.profile),
    ([profile, hosts]) => ({
      aggregates: profile.aggregates.map((aggregate) => aggregate.name),
      hosts: hosts.map((host) => ({
        name: host.name,
        status: host.spec.status,
        known: host.spec.known,
        ...(host.spec.lacksNuma && { lacksNuma: true }),
        vms: host.used.vms,
        conflict: hasPinConflict(host),
        bars: barsOf(host, capacityInForce(host, state.policy), measure),
      })),
    }),
  );
  return groups.sort(
    (a, b) =>
      b.hosts.length - a.hosts.length || compareNames(a.aggregates.join(), b.aggregates.join()),
  );
}

export function hasPinConflict(host: HostState): boolean {
  const surplus = host.used.dedicatedCpus - sum(host.cells, (cell) => cell.pinCounts.size);
  return host.hasKnownLayout && surplus > 0 && surplus > unlocatedCpusOf(host) + heldTwiceOn(host);
}

/** A VM that is being repinned holds the CPUs that it keeps both as it is and as it will be. */
function heldTwiceOn({ name, holdings }: HostState): number {
  return sum(holdings.values(), ({ vm, placement, isClaim }) => {
    const kept = isClaim && vm.placement?.host === name ? heldCpus(vm.placement) : [];
    return heldCpus(placement).filter((cpu) => kept.includes(cpu)).length;
  });
}

type Uses = Record<'dedicated' | 'shared' | 'memory', Use>;

function barsOf(host: HostState, capacity: HostAmounts, measure: Measure): (number | null)[] {
  const { known } = host.spec;
  const parts =
    known === 'all'
      ? host.cells.map((cell) => cellUses(host, capacity, cell))
      : [hostUses(host, capacity)];
  return parts.map((uses) => {
    if (measure === 'load') return host.load && Math.min(100, Math.round(host.load.cpuPercent));
    if (known === 'name') return null;
    const shown = measure === 'cpu' ? [uses.dedicated, uses.shared] : [uses[measure]];
    const shares = shown.filter((use) => use.capacity > 0).map((use) => use.used / use.capacity);
    return shares.length === 0 ? null : Math.round(100 * Math.max(...shares));
  });
}

function hostUses({ used }: HostState, capacity: HostAmounts): Uses {
  return {
    dedicated: { used: used.dedicatedCpus, capacity: capacity.dedicatedCpus },
    shared: { used: used.sharedVcpus, capacity: capacity.sharedVcpus },
    memory: { used: used.memoryMiB, capacity: capacity.memoryMiB },
  };
}

/** Guests without a NUMA topology are spread over the nodes by size. */
function cellUses(host: HostState, capacity: HostAmounts, cell: CellState): Uses {
  const cpuPart = cell.sharedCpus.length / (host.total.sharedVcpus || 1);
  const memoryPart = cell.memoryMiB / (host.total.memoryMiB || 1);
  const floatingVcpus = host.used.sharedVcpus - sum(host.cells, (each) => each.sharedVcpusUsed);
  return {
    dedicated: { used: cell.pinCounts.size, capacity: cell.dedicatedCpus.size },
    shared: {
      used: cell.sharedVcpusUsed + floatingVcpus * cpuPart,
      capacity: capacity.sharedVcpus * cpuPart,
    },
    memory: {
      used: cell.memoryUsedMiB + floatingMemoryOn(host, cell),
      capacity: capacity.memoryMiB * memoryPart,
    },
  };
}

/** While any host's capacity is unknown, so is the fleet's: it is then Infinity. */
export function totalsOf({ hosts, policy }: ClusterState): Totals {
  const isKnown = hosts.every((host) => host.spec.known !== 'name');
  const total = (amount: keyof Totals): Use => ({
    used: sum(hosts, (host) => host.used[amount]),
    capacity: isKnown ? sum(hosts, (host) => capacityInForce(host, policy)[amount]) : Infinity,
  });
  return {
    dedicatedCpus: total('dedicatedCpus'),
    sharedVcpus: total('sharedVcpus'),
    memoryMiB: total('memoryMiB'),
  };
}
