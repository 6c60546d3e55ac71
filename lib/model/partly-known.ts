import { type Host, type HostStatus, hostSchema } from '@/lib/model/host';
import { range } from './collections';
import { formatCpuSet } from './cpu-set';
import { cpuPoolsOf, type HostInput, memoryMiBOf } from './host';
import { requirementsOf } from './requirements';
import { AWAITING_CONFIRMATION, type Claim, sizedAt, type Vm } from './vm';

export interface HostTotals {
  dedicatedCpus: number;
  sharedCpus: number;
  memoryMiB: number;
}

export interface HostSize {
  /** Dedicated and shared together. Where the pools are unknown, those that a list has counted. */
  cpus: number;
  memoryMiB: number;
}

export type Layout = Pick<Host, 'known' | 'cells' | 'assumed'> &
  Pick<HostInput, 'dedicatedSet' | 'sharedSet'>;

/** One stand-in cell that adds up to the totals. Its CPU numbers mean nothing. */
export function layoutFromTotals({ dedicatedCpus, sharedCpus, memoryMiB }: HostTotals): Layout {
  const cpus = range(0, dedicatedCpus + sharedCpus);
  return {
    known: 'totals',
    cells: [{ id: 0, cores: cpus.map((cpu) => [cpu]), memoryMiB, pages: [] }],
    dedicatedSet: formatCpuSet(cpus.slice(0, dedicatedCpus)),
    sharedSet: formatCpuSet(cpus.slice(dedicatedCpus)),
  };
}

/**
 * For a host whose CPUs are not known to be dedicated or shared, which therefore takes no VM.
 * Without a size, the stand-in has no memory.
 */
export function layoutFromSize({ cpus, memoryMiB }: HostSize = { cpus: 1, memoryMiB: 0 }): Layout {
  const { cells } = layoutFromTotals({ dedicatedCpus: 0, sharedCpus: cpus, memoryMiB });
  return { known: 'name', cells, dedicatedSet: '', sharedSet: '' };
}

/** Of a host that reports no NUMA topology, the totals are all that there is to know. */
export function isPartlyKnown(host: Host): host is Host & { known: Exclude<Host['known'], 'all'> } {
  return host.known !== 'all' && !(host.lacksNuma && host.known === 'totals');
}

/** Null where even the size is unknown. */
export function sizeOf(host: Host): HostSize | null {
  const memoryMiB = memoryMiBOf(host);
  if (host.known === 'name' && (memoryMiB === 0 || host.cells[0]?.cores.length === 1)) return null;
  const { dedicated, shared } = cpuPoolsOf(host);
  return { cpus: dedicated.length + shared.length, memoryMiB };
}

/** Nova's hypervisor list gave the host memory, and no CPU but dedicated ones, which it omits. */
export function hasOnlyDedicatedCpus(host: Host): boolean {
  return sizeOf(host) === null && memoryMiBOf(host) > 0;
}

/** Null where nobody said how the CPUs divide into dedicated and shared. */
export function statedTotalsOf(host: Host): HostTotals | null {
  const size = sizeOf(host);
  const hasSets = host.dedicatedSet !== '' || host.sharedSet !== '';
  if (!size || !(hasSets || hasKnownLayout(host))) return null;
  const dedicatedCpus = cpuPoolsOf(host).dedicated.length;
  return { dedicatedCpus, sharedCpus: size.cpus - dedicatedCpus, memoryMiB: size.memoryMiB };
}

export function hasKnownLayout({ known }: Pick<Host, 'known'>): boolean {
  return known === 'all' || known === 'layout';
}

/** The hosts on which some VM has pinned vCPUs. */
export function hostsWithPinnedVms(vms: Iterable<Vm>): Set<string> {
  const names = new Set<string>();
  for (const vm of vms) {
    if (vm.placement && requirementsOf(vm).dedicatedCpus > 0) names.add(vm.placement.host);
  }
  return names;
}

/** `hosts`, each with `known` saying whether the nodes of all its NUMA guests are known. */
export function withPinsKnown(hosts: Host[], vms: Iterable<Vm>): Host[] {
  const inDoubt = new Set<string>();
  for (const vm of vms) {
    const formerRoom = vm.cloudState === AWAITING_CONFIRMATION ? vm.claim : null;
    if (formerRoom && lacksCells(vm, formerRoom)) inDoubt.add(formerRoom.host);
    if (vm.placement && lacksCells(vm, vm.placement)) inDoubt.add(vm.placement.host);
  }
  return hosts.map((host) =>
    hasKnownLayout(host) ? { ...host, known: inDoubt.has(host.name) ? 'layout' : 'all' } : host,
  );
}

function lacksCells(vm: Vm, room: Claim): boolean {
  const sized = sizedAt(vm, room);
  return Boolean(sized.flavor.standIn) || room.cells.length < requirementsOf(sized).cells.length;
}

/** A host of which only the name is known. Its VMs load, and it takes no more. */
export function hostOfUnknownSize(name: string, status: HostStatus): Host {
  const layout = layoutFromTotals({ dedicatedCpus: 0, sharedCpus: 1, memoryMiB: 0 });
  return hostSchema.parse({ ...layout, name, status, known: 'name', reservedMemoryMiB: 0 });
}
