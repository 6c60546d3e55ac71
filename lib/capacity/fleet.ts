import { compareNames, groupBy, sum } from '@/lib/model/collections';
import type { HostStatus } from '@/lib/model/host';
import type { CellState } from '@/lib/scheduler/state/cell-state';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostAmounts, HostState } from '@/lib/scheduler/state/host-state';
import { floatingMemoryOn } from './host-map';
import { capacityInForce } from './ratio-drift';

export const MEASURES = ['cpu', 'dedicated', 'shared', 'memory', 'load'] as const;
export type Measure = (typeof MEASURES)[number];

export interface Use {
  used: number;
  capacity: number;
}

export interface FleetHost {
  name: string;
  status: HostStatus;
  vms: number;
  /** Two VMs are pinned to one CPU, or one outside the dedicated set. */
  conflict: boolean;
  /** How full each NUMA node is, in percent. Null where the measure does not apply or is unknown. */
  bars: (number | null)[];
}

export interface FleetGroup {
  /** The aggregates that these hosts are in. */
  aggregates: string[];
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
  return host.used.dedicatedCpus > sum(host.cells, (cell) => cell.pinCounts.size);
}

function barsOf(host: HostState, capacity: HostAmounts, measure: Measure): (number | null)[] {
  return host.cells.map((cell) => {
    if (measure === 'load') return host.load && Math.round(host.load.cpuPercent);
    const uses = cellUses(host, capacity, cell);
    const shown = measure === 'cpu' ? [uses.dedicated, uses.shared] : [uses[measure]];
    const shares = shown.filter((use) => use.capacity > 0).map((use) => use.used / use.capacity);
    return shares.length === 0 ? null : Math.round(100 * Math.max(...shares));
  });
}

/** Guests without a NUMA topology are spread over the nodes by size. */
function cellUses(
  host: HostState,
  capacity: HostAmounts,
  cell: CellState,
): Record<'dedicated' | 'shared' | 'memory', Use> {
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

export interface FleetTotals {
  dedicatedCpus: Use;
  sharedVcpus: Use;
  memoryMiB: Use;
}

export function totalsOf({ hosts, policy }: ClusterState): FleetTotals {
  const total = (amount: keyof FleetTotals): Use => ({
    used: sum(hosts, (host) => host.used[amount]),
    capacity: sum(hosts, (host) => capacityInForce(host, policy)[amount]),
  });
  return {
    dedicatedCpus: total('dedicatedCpus'),
    sharedVcpus: total('sharedVcpus'),
    memoryMiB: total('memoryMiB'),
  };
}
