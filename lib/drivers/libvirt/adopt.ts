import { sum } from '@/lib/model/collections';
import { formatCpuSet, parseCpuSet } from '@/lib/model/cpu-set';
import { invalid } from '@/lib/model/errors';
import type { Metadata } from '@/lib/model/fields';
import type { Flavor } from '@/lib/model/flavor';
import { cpusOf } from '@/lib/model/host';
import { SMALL_PAGE_KIB } from '@/lib/model/layout';
import { shapeOf } from '@/lib/model/shape';
import type { CellPlacement, DomainFacts, Placement } from '@/lib/model/vm';
import { SHARES_SPEC } from '@/lib/scheduler/shares';
import { flavorOfSize } from '../sized-flavor';
import type { HostReading } from './hosts';
import { type Mark, readMark } from './mark';
import type { Sighting } from './virsh';

/** A domain in the scheduler's terms. */
export interface Adopted {
  flavor: Flavor;
  /** The flavor follows from the XML, and Headroom has not chosen it. */
  isDerived: boolean;
  /** Null for one that is off. */
  placement: Placement | null;
  facts: Omit<DomainFacts, 'hosts'>;
}

type Layout = ReturnType<typeof layoutOf>;

export function adopt(seen: Sighting, on: HostReading): Adopted {
  const layout = layoutOf(seen, on);
  const mark = readMark(seen.definition);
  const marked = mark && stillHolds(mark, seen, layout) ? mark.flavor : undefined;
  const flavor = marked ?? flavorOfSize(layout.vcpus, layout.memoryMiB, specsOf(seen, layout));
  if (!flavor) throw invalid('It has a size that no flavor can have.');
  const { pinnedVcpus } = shapeOf(flavor);
  const floating = layout.cpus.filter((_cpus, vcpu) => !pinnedVcpus.includes(vcpu)).flat();
  return {
    flavor,
    isDerived: !marked,
    placement: seen.isActive ? { host: seen.host, cells: cellsOf(flavor, layout) } : null,
    facts: {
      mostVcpus: Number(seen.definition.text('vcpu')),
      floatsOn: formatCpuSet(floating) || null,
      shares: Number(seen.definition.text('cputune/shares')) || null,
      partition: layout.priority,
    },
  };
}

/** Here a vCPU's number counts only those that are plugged in. */
function layoutOf({ definition, affinities }: Sighting, { host, defaultPageKiB }: HostReading) {
  const { vcpuIds, vcpuPins, memoryNodes, emulatorPin, hugePages, priority } = definition.report();
  const cpus = vcpuIds.map((id) => {
    const set = affinities[id] ?? vcpuPins[id];
    return set ? parseCpuSet(set) : cpusOf(host);
  });
  const only = cpus.map((each) => (each.length === 1 ? each[0] : undefined));
  const guestCells = definition.all('cpu/numa/cell').map((cell) => {
    const ids = parseCpuSet(cell.getAttribute('cpus') ?? '');
    const vcpus = [...vcpuIds.keys()].filter((vcpu) => ids.includes(vcpuIds[vcpu] ?? -1));
    return { vcpus, memoryMiB: Number(cell.getAttribute('memory')) / 1024 };
  });

  /** Where a guest cell's memory is bound, or else where its first pin is. */
  function nodeOf(guestCell: number, pins: number[]): number | undefined {
    const [bound, second] = parseCpuSet(memoryNodes[guestCell] ?? '');
    if (bound !== undefined && second === undefined) return bound;
    return host.cells.find(({ cores }) => cores.flat().includes(pins[0] ?? -1))?.id;
  }

  return {
    vcpus: vcpuIds.length,
    // libvirt prints KiB. A balloon may take back all that it has given up.
    memoryMiB: Math.ceil(Number(definition.text('memory')) / 1024),
    cpus,
    /** Of two vCPUs on one CPU, the first has it. */
    pins: only.map((cpu, vcpu) => (only.indexOf(cpu) === vcpu ? cpu : undefined)),
    emulatorCpus: parseCpuSet(emulatorPin ?? ''),
    pageKiB: hugePages[0] && (hugePages[0].sizeKiB ?? defaultPageKiB),
    guestCells,
    priority,
    nodeOf,
  };
}

function pinsOf({ pins }: Layout, vcpus: number[]): number[] {
  return vcpus.flatMap((vcpu) => pins[vcpu] ?? []);
}

/** Someone may have resized or pinned the domain since Headroom marked it. */
function stillHolds({ flavor, floatsOn }: Mark, { isActive }: Sighting, layout: Layout): boolean {
  if (flavor.vcpus !== layout.vcpus || flavor.memoryMiB !== layout.memoryMiB) return false;
  if (!isActive) return true;
  const { pinnedVcpus } = shapeOf(flavor);
  const given = parseCpuSet(floatsOn ?? '');
  return layout.pins.every((cpu, vcpu) => {
    if (pinnedVcpus.includes(vcpu)) return cpu !== undefined;
    return cpu === undefined || (given.length === 1 && given.includes(cpu));
  });
}

function specsOf({ definition, isActive }: Sighting, layout: Layout): Metadata {
  const { vcpus, pins, pageKiB, emulatorCpus, priority } = layout;
  const pinned = [...pins.keys()].filter((vcpu) => pins[vcpu] !== undefined);
  const specs = nodeSpecsOf(layout);
  // A start pins a domain that is defined in the high partition.
  if (pinned.length === vcpus || (priority === 'high' && !isActive)) {
    specs['hw:cpu_policy'] = 'dedicated';
  } else if (pinned.length > 0) {
    specs['hw:cpu_policy'] = 'mixed';
    specs['hw:cpu_dedicated_mask'] = formatCpuSet(pinned);
  }
  if (pinned.length === vcpus && emulatorCpus.some((cpu) => !pins.includes(cpu)))
    specs['hw:emulator_threads_policy'] = 'share';
  if (pageKiB) specs['hw:mem_page_size'] = String(pageKiB);
  const shares = definition.text('cputune/shares');
  if (shares) specs[SHARES_SPEC] = shares;
  return specs;
}

/** A guest's nodes count where each is on a host node of its own. */
function nodeSpecsOf(layout: Layout): Metadata {
  const { guestCells, memoryMiB, pins, nodeOf } = layout;
  const nodes = guestCells.map(({ vcpus }, index) => nodeOf(index, pinsOf(layout, vcpus)));
  const isSpread =
    nodes.length > 1 &&
    !nodes.includes(undefined) &&
    new Set(nodes).size === nodes.length &&
    guestCells.every((cell) => cell.vcpus.length > 0 && Number.isInteger(cell.memoryMiB)) &&
    sum(guestCells, (cell) => cell.vcpus.length) === layout.vcpus &&
    sum(guestCells, (cell) => cell.memoryMiB) === memoryMiB;
  if (!isSpread) {
    const isOnlyBound = pins.every((cpu) => cpu === undefined) && nodeOf(0, []) !== undefined;
    return isOnlyBound ? { 'hw:numa_nodes': '1' } : {};
  }
  const ofCells = guestCells.flatMap((cell, index) => [
    [`hw:numa_cpus.${index}`, formatCpuSet(cell.vcpus)],
    [`hw:numa_mem.${index}`, String(cell.memoryMiB)],
  ]);
  return { 'hw:numa_nodes': String(nodes.length), ...Object.fromEntries(ofCells) };
}

/** Empty where nothing tells a node, as for huge pages that are bound to none. */
function cellsOf(flavor: Flavor, layout: Layout): CellPlacement[] {
  const { cells, emulatorPolicy, pageRequest } = shapeOf(flavor);
  const placed = cells.flatMap(({ pinnedVcpus }, index): CellPlacement[] => {
    const pins = pinsOf(layout, pinnedVcpus);
    const cell = layout.nodeOf(index, pins);
    if (cell === undefined) return [];
    const [emulatorCpu] = index === 0 && emulatorPolicy === 'isolate' ? layout.emulatorCpus : [];
    return [
      {
        cell,
        pins,
        ...(emulatorCpu !== undefined && { emulatorCpu }),
        ...(pageRequest !== null && { pageSizeKiB: layout.pageKiB ?? SMALL_PAGE_KIB }),
      },
    ];
  });
  return placed.length === cells.length ? placed : [];
}
