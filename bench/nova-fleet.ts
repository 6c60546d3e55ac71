import { range, sum } from '@/lib/model/collections';
import { formatCpuSet, parseCpuSet } from '@/lib/model/cpu-set';
import type { Metadata } from '@/lib/model/fields';
import { type Random, seededRandom } from '@/lib/model/random';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import {
  buildState,
  type NovaCell,
  type NovaFlavor,
  type NovaHost,
  setCellUse,
  toAggregates,
  toHost,
} from './conformance/nova-hosts';

interface FleetHost extends NovaHost {
  name: string;
  freeDiskMb: number;
  ioOps: number;
  aggregates: Metadata[];
}

/** What `nova-schedule-time.py --dump` writes. */
export interface Fleet {
  request: NovaFlavor;
  hosts: FleetHost[];
}

/** The release that Debian packages, which is the one that gets timed. */
const NOVA_RELEASE = 26;

/** With the filters and weighers that Nova is timed with. Placement's rules run too, as always. */
export function fleetState({ hosts }: Fleet): ClusterState {
  const state = buildState({
    hosts: hosts.map((host) => ({ ...toHost(host.name, host), diskGiB: host.freeDiskMb / 1024 })),
    aggregates: toAggregates(hosts),
    policy: {
      filters: ['aggregate-specs', 'anti-affinity', 'affinity'],
      weighers: { ram: 1, cpu: 1, disk: 1, 'io-ops': -1 },
      selector: 'scaled',
      properties: {},
      goal: 'none',
    },
    novaRelease: NOVA_RELEASE,
  });
  for (const { name, cells, ioOps } of hosts) {
    const host = state.host(name);
    setCellUse(host, cells);
    host.used.dedicatedCpus = sum(cells, (cell) => parseCpuSet(cell.pinned).length);
    host.used.sharedVcpus = sum(cells, (cell) => cell.sharedVcpusUsed);
    host.used.vcpus = host.used.dedicatedCpus + host.used.sharedVcpus;
    host.used.memoryMiB = sum(cells, (cell) => cell.memoryUsedMb);
    host.used.ioOps = ioOps;
  }
  return state;
}

/** Hosts of `cellCount` cells with 16 two-thread cores each: 2 shared, and 0 to 14 others taken. */
export function generateFleet(hostCount: number, cellCount = 2): Fleet {
  const random = seededRandom(1);
  const extraSpecs = { 'hw:cpu_policy': 'dedicated', 'aggregate_instance_extra_specs:class': 'c2' };
  return {
    request: { vcpus: 8, memoryMb: 16_384, diskGb: 30, extraSpecs },
    hosts: range(0, hostCount).map((index) => ({
      name: `h${String(index).padStart(4, '0')}`,
      cpuRatio: 4,
      ramRatio: 1,
      freeDiskMb: 1024 * random.between(200, 2000),
      ioOps: random.pick([0, 0, 0, 1, 2]),
      aggregates: [{ class: 'c2' }],
      cells: range(0, cellCount).map((id) => generateCell(id, cellCount, random)),
    })),
  };
}

function generateCell(id: number, cellCount: number, random: Random): NovaCell {
  const cores = range(id * 16, (id + 1) * 16).map((core) => [core, core + cellCount * 16]);
  const taken = cores.slice(2, 2 + random.between(0, 14));
  return {
    id,
    cores,
    shared: formatCpuSet(cores.slice(0, 2).flat()),
    dedicated: formatCpuSet(cores.slice(2).flat()),
    pinned: formatCpuSet(taken.flat()),
    sharedVcpusUsed: 0,
    memoryMb: 131_072,
    memoryUsedMb: 4096 * taken.length,
  };
}
