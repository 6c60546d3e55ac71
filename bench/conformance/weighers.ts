import { itemAt, range } from '@/lib/model/collections';
import type { Metadata } from '@/lib/model/fields';
import { type Host, hostSchema } from '@/lib/model/host';
import { DEFAULT_POLICY } from '@/lib/scheduler/presets';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { rankOrder, weigh } from '@/lib/scheduler/weigh';
import { addMember, GROUP, type NovaGroup, toGroups } from './members';
import { buildState, toAggregates, toFlavor } from './nova-hosts';
import { compare, type Outcome, releaseOf } from './outcome';

interface WeighedHost {
  name: string;
  freeRamMb: number;
  vcpusTotal: number;
  cpuRatio: number;
  vcpusUsed: number;
  freeDiskMb: number;
  ioOps: number;
  instances?: string[];
  aggregates?: Metadata[];
}

interface WeigherCase {
  id: string;
  multipliers: Record<string, number>;
  group?: NovaGroup;
  hosts: WeighedHost[];
  weights: number[];
  order: string[];
}

export interface WeigherFile {
  nova: string;
  cases: WeigherCase[];
}

const TOLERANCE = 1e-9;
/** The vectors give what is free, so any total will do. */
const TOTAL = 2 ** 30;

export function runWeighers(file: WeigherFile): Outcome[] {
  return file.cases.map((each) => runCase(each, releaseOf(file)));
}

function runCase(
  { id, multipliers, group, hosts, weights, order }: WeigherCase,
  novaRelease: number,
): Outcome {
  const weighers = Object.fromEntries(
    Object.entries(multipliers).map(([key, factor]) => [key.replaceAll('_', '-'), factor]),
  );
  const state = buildState({
    hosts: hosts.map(toHost),
    aggregates: toAggregates(hosts),
    groups: toGroups(group),
    policy: { ...DEFAULT_POLICY, weighers },
    novaRelease,
  });
  for (const { name, instances = [], freeRamMb, freeDiskMb, vcpusUsed, ioOps } of hosts) {
    for (const member of instances)
      if (group?.members.includes(member)) addMember(state, member, name);
    Object.assign(state.host(name).used, {
      memoryMiB: TOTAL - freeRamMb,
      diskGiB: TOTAL - freeDiskMb / 1024,
      vcpus: vcpusUsed,
      ioOps,
    });
  }

  const vm = newVm('new', toFlavor({ vcpus: 1, memoryMb: 1, extraSpecs: {} }), { group: GROUP });
  const ours = weigh(state, requestFor(state, vm), state.hosts);
  const rounded = Array.from(ours.totals, (total, index) => {
    const novas = itemAt(weights, index);
    return Math.abs(total - novas) <= TOLERANCE ? novas : total;
  });
  const ourOrder = rankOrder(ours).map((index) => itemAt(hosts, index).name);
  return compare(id, { weights: rounded, order: ourOrder }, { weights, order });
}

function toHost({ name, vcpusTotal, cpuRatio }: WeighedHost): Host {
  // One more CPU, dedicated, so that a host with no shared CPU can be described too.
  const cores = range(0, vcpusTotal + 1).map((cpu) => [cpu]);
  return hostSchema.parse({
    name,
    cpuRatio,
    cells: [{ id: 0, cores, memoryMiB: TOTAL }],
    dedicatedSet: '0',
    sharedSet: `0-${vcpusTotal},^0`,
    diskGiB: TOTAL,
    reservedMemoryMiB: 0,
  });
}
