import { compareNames, groupBy, sum } from '@/lib/model/collections';
import type { HostStatus } from '@/lib/model/host';
import type { CellState } from '@/lib/scheduler/state/cell-state';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { floatingMemoryOn } from './host-map';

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
        bars: host.cells.map((cell) => percentUsed(host, cell, measure)),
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

function percentUsed(host: HostState, cell: CellState, measure: Measure): number | null {
  if (measure === 'load') return host.load && Math.round(host.load.cpuPercent);
  if (measure === 'cpu') {
    const pools = [percentUsed(host, cell, 'dedicated'), percentUsed(host, cell, 'shared')];
    const known = pools.filter((percent) => percent !== null);
    return known.length === 0 ? null : Math.max(...known);
  }
  const { used, capacity } = cellUse(host, cell, measure);
  return capacity === 0 ? null : Math.round((100 * used) / capacity);
}

/** Guests without a NUMA topology are spread over the nodes by size. */
function cellUse(
  host: HostState,
  cell: CellState,
  measure: 'dedicated' | 'shared' | 'memory',
): Use {
  if (measure === 'dedicated')
    return { used: cell.pinCounts.size, capacity: cell.dedicatedCpus.size };
  if (measure === 'memory') {
    const part = cell.memoryMiB / (host.total.memoryMiB || 1);
    return {
      used: cell.memoryUsedMiB + floatingMemoryOn(host, cell),
      capacity: host.capacity.memoryMiB * part,
    };
  }
  const part = cell.sharedCpus.length / (host.total.sharedVcpus || 1);
  const floating = host.used.sharedVcpus - sum(host.cells, (each) => each.sharedVcpusUsed);
  return {
    used: cell.sharedVcpusUsed + floating * part,
    capacity: host.capacity.sharedVcpus * part,
  };
}

export interface FleetTotals {
  dedicatedCpus: Use;
  sharedVcpus: Use;
  memoryMiB: Use;
}

export function totalsOf(hosts: HostState[]): FleetTotals {
  const total = (amount: keyof FleetTotals): Use => ({
    used: sum(hosts, (host) => host.used[amount]),
    capacity: sum(hosts, (host) => host.capacity[amount]),
  });
  return {
    dedicatedCpus: total('dedicatedCpus'),
    sharedVcpus: total('sharedVcpus'),
    memoryMiB: total('memoryMiB'),
  };
}
