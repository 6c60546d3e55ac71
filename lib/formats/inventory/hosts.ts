import { stated } from '@/lib/model/collections';
import { MAX_CPU_ID } from '@/lib/model/cpu-set';
import { attempt, invalid } from '@/lib/model/errors';
import { type Host, type HostStatus, hostSchema, memoryMiBOf } from '@/lib/model/host';
import { keepNumbering, uniformCells } from '@/lib/model/layout';
import { measuredFactsOf, withMeasured } from '@/lib/model/measured';
import {
  hasKnownLayout,
  type Layout,
  layoutFromSize,
  layoutFromTotals,
  sizeOf,
  statedTotalsOf,
} from '@/lib/model/partly-known';
import { agreesWithList, checkTotals } from '../host/reported-totals';
import { DEFAULT_RESERVED_MEMORY_MIB } from '../nova-conf/options';
import { parseRow } from '../problems';
import type { HostFacts } from './host-facts';
import { withoutMeasured } from './typed-facts';

/** What the facts leave unsaid, an existing host keeps. */
export function buildHost(all: HostFacts, existing: Host | undefined, notes: string[]): Host {
  const facts = withoutMeasured(all, existing, notes);
  const host = statedHost(facts, existing, notes);
  const merged = withMeasured(host, existing, facts.measured ?? []);
  if (!existing || !hasKnownLayout(existing) || hasKnownLayout(host)) return merged;

  // Totals add nothing to a real layout, but must not contradict it.
  const { error } = attempt(() => checkTotals(existing, host));
  const { known, cells, dedicatedSet, sharedSet } = existing;
  if (!error) return { ...merged, known, cells, dedicatedSet, sharedSet };
  if (!facts.measured?.length) throw error;
  notes.push(
    `${host.name}: The export's CPUs or memory differ from the layout's. Headroom goes by the export, and the layout is unknown until the host's files are imported again.`,
  );
  return withMeasured({ ...host, assumed: undefined }, null, facts.measured);
}

function statedHost(facts: HostFacts, existing: Host | undefined, notes: string[]): Host {
  const { name, diskGiB, cpuRatio, ramRatio, diskRatio, reservedCpus, reservedDiskGiB } = facts;
  const { traits, resources, providers } = facts;
  const layout = layoutOf(facts, existing, notes);
  const earlierReserve =
    existing && memoryMiBOf(existing) > 0 ? existing.reservedMemoryMiB : undefined;
  const memoryMiB = memoryMiBOf(layout);
  return parseRow(hostSchema, {
    ...existing,
    ...stated({ name, diskGiB, cpuRatio, ramRatio, diskRatio, reservedCpus, reservedDiskGiB }),
    // An inventory without its children's says nothing of them.
    ...(resources && (providers || !existing?.providers) ? stated({ resources, providers }) : {}),
    ...stated({ traits, status: statusOf(facts, existing) }),
    ...layout,
    reservedMemoryMiB:
      facts.reservedMemoryMiB ?? earlierReserve ?? Math.min(DEFAULT_RESERVED_MEMORY_MIB, memoryMiB),
  });
}

/** A hypervisor that is "up" may still be disabled, which only its service's status tells. */
function statusOf(
  { status, state, isDisabled }: HostFacts,
  existing: Host | undefined,
): HostStatus | undefined {
  if (state && state !== 'enabled') return state;
  if (isDisabled && !status) return 'disabled';
  return status ?? (existing?.status === 'down' ? state : undefined);
}

function layoutOf(facts: HostFacts, existing: Host | undefined, notes: string[]): Layout {
  const { cellCount, coresPerCell, dedicatedSet, sharedSet, dedicatedCpus, sharedCpus } = facts;
  const isOnlyTyped = !facts.measured?.length;
  const hasSets = dedicatedSet !== undefined || sharedSet !== undefined;
  if (existing && hasKnownLayout(existing) && measuredFactsOf(existing).includes('layout')) {
    if (isOnlyTyped || hasSets) return onMeasuredLayout(facts, existing, notes);
  }
  const size = existing && sizeOf(existing);
  const memoryMiB = facts.memoryMiB ?? ((existing && memoryMiBOf(existing)) || undefined);
  if (coresPerCell !== undefined || hasSets) {
    const sets = existing && hasKnownLayout(existing) && !hasSets ? setsIfMeasured(existing) : {};
    return uniformLayout({ ...facts, ...sets, memoryMiB }, existing, notes);
  }
  if (cellCount !== undefined)
    notes.push('NUMA nodes are left out where Cores per node is not given.');

  const hasPools = dedicatedCpus !== undefined || sharedCpus !== undefined;
  if (!hasPools && facts.cpus === undefined && facts.listedCpus !== undefined && memoryMiB) {
    return listedLayout(facts.listedCpus, memoryMiB, existing);
  }
  if (!hasPools && facts.cpus === undefined && facts.memoryMiB === undefined) {
    if (!existing) return layoutFromSize();
    return { known: existing.known, cells: existing.cells };
  }
  const cpus = facts.cpus ?? (hasPools ? (dedicatedCpus ?? 0) + (sharedCpus ?? 0) : size?.cpus);
  if (!cpus || !memoryMiB)
    throw invalid(`The host needs both CPUs and memory, and has no ${cpus ? 'memory' : 'CPUs'}.`);
  checkCpuCount(cpus);

  const earlier = existing && size?.cpus === cpus ? statedTotalsOf(existing) : null;
  if (!hasPools)
    return earlier
      ? layoutFromTotals({ ...earlier, memoryMiB })
      : layoutFromSize({ cpus, memoryMiB });
  const dedicated = dedicatedCpus ?? cpus - (sharedCpus ?? 0);
  const shared = sharedCpus ?? cpus - dedicated;
  if (dedicated + shared !== cpus || Math.min(dedicated, shared) < 0) {
    throw invalid(
      `${dedicatedCpus ?? 0} dedicated and ${sharedCpus ?? 0} shared CPUs do not make its ${cpus} CPUs.`,
    );
  }
  return layoutFromTotals({ dedicatedCpus: dedicated, sharedCpus: shared, memoryMiB });
}

/** A table can still give the CPU sets and the memory, where no file did. */
function onMeasuredLayout(facts: HostFacts, existing: Host, notes: string[]): Layout {
  const { known, cells } = existing;
  const { dedicatedSet, sharedSet, memoryMiB = memoryMiBOf(existing) } = facts;
  const hasSets = dedicatedSet !== undefined || sharedSet !== undefined;
  const sets = hasSets ? { dedicatedSet: dedicatedSet ?? '', sharedSet: sharedSet ?? '' } : {};
  const present = statedTotalsOf(existing)?.dedicatedCpus;
  if (!hasSets && (facts.dedicatedCpus ?? present) !== present)
    notes.push(
      `${existing.name}: Dedicated CPUs is left out. With a layout, give Dedicated set and Shared set.`,
    );
  if (memoryMiB === memoryMiBOf(existing) || measuredFactsOf(existing).includes('memory'))
    return { known, cells, ...sets };
  const memoryMiBPerCell = Math.floor(memoryMiB / cells.length);
  return { known, cells: cells.map((cell) => ({ ...cell, memoryMiB: memoryMiBPerCell })), ...sets };
}

function setsIfMeasured(host: Host): Partial<HostFacts> {
  const { dedicatedSet, sharedSet } = host;
  return measuredFactsOf(host).includes('cpuSets') ? { dedicatedSet, sharedSet } : {};
}

/** The list tells nothing of dedicated CPUs, so pools that agree with it stay. */
function listedLayout(cpus: number, memoryMiB: number, existing: Host | undefined): Layout {
  checkCpuCount(cpus);
  const earlier = existing && statedTotalsOf(existing);
  if (earlier && agreesWithList(earlier, cpus)) return layoutFromTotals({ ...earlier, memoryMiB });
  return layoutFromSize({ cpus: Math.max(1, cpus), memoryMiB });
}

function uniformLayout(facts: HostFacts, existing: Host | undefined, notes: string[]): Layout {
  const {
    cellCount,
    coresPerCell,
    threadsPerCore,
    memoryMiB,
    dedicatedSet = '',
    sharedSet = '',
  } = facts;
  if (!cellCount || !coresPerCell || !threadsPerCore || !memoryMiB) {
    throw invalid('A layout needs NUMA nodes, Cores per node, Threads per core and Memory.');
  }
  const cpus = cellCount * coresPerCell * threadsPerCore;
  checkCpuCount(cpus);
  if (
    dedicatedSet === '' &&
    sharedSet === '' &&
    (facts.dedicatedCpus || (facts.sharedCpus ?? cpus) !== cpus)
  ) {
    throw invalid(
      'With a layout, give Dedicated set and Shared set, which say which CPUs are meant.',
    );
  }
  notes.push(
    "A table's layouts have equal nodes, and number every core's first thread before the second. Import virsh capabilities where a host differs.",
  );
  const memoryMiBPerCell = Math.floor(memoryMiB / cellCount);
  const cells = uniformCells({ cellCount, coresPerCell, threadsPerCore, memoryMiBPerCell });
  const current = existing && hasKnownLayout(existing) ? existing.cells : [];
  return {
    known: 'all',
    cells: keepNumbering(cells, current),
    assumed: undefined,
    dedicatedSet,
    sharedSet,
  };
}

function checkCpuCount(cpus: number): void {
  if (cpus > MAX_CPU_ID + 1)
    throw invalid(`${cpus} CPUs are more than the limit of ${MAX_CPU_ID + 1}.`);
}
