import { compareNames, groupBy, range, sum } from '@/lib/model/collections';
import { MAX_CPU_ID, sortCpus } from '@/lib/model/cpu-set';
import type { Host } from '@/lib/model/host';
import { priorityOf } from '@/lib/model/priority';
import { requirementsOf } from '@/lib/model/requirements';
import { AWAITING_CONFIRMATION, heldCpus, type Priority } from '@/lib/model/vm';
import { vmStatus } from '@/lib/model/vm-status';
import { floatingRange } from '@/lib/scheduler/floating-range';
import type { CellState } from '@/lib/scheduler/state/cell-state';
import type { HostDevices } from '@/lib/scheduler/state/host-devices';
import type { Holding, HostState } from '@/lib/scheduler/state/host-state';

export type CpuUse =
  | 'reserved'
  | 'shared'
  | 'free'
  | 'pinned'
  | 'emulator'
  | 'claimed'
  | 'conflict'
  /** Dedicated, on a host where some VM's pins are unknown. */
  | 'unknown';

export interface MappedCpu {
  cpu: number;
  use: CpuUse;
  /** The VMs pinned here. */
  vmIds: string[];
}

export interface MappedVm {
  id: string;
  name: string;
  flavor: string;
  vcpus: number;
  memoryMiB: number;
  /** Those two are then only its share of what the host reports. */
  isSizeUnknown: boolean;
  priority: Priority | null;
  /** As `vmStatus` gives it. */
  state: string;
  /** The VM is on its way here. */
  arriving: boolean;
  pins: number[];
  emulatorCpu: number | null;
  /** The CPUs that its floating vCPUs range over. */
  range: number[];
}

export interface MappedCell {
  id: number;
  cores: MappedCpu[][];
  dedicatedCpus: number;
  /** Null while some VM's pins are unknown. */
  freeDedicated: number | null;
  sharedCpus: number;
  memoryMiB: number;
  /** Memory of guests bound to this node. */
  boundMiB: number;
  /** This node's part, by size, of the memory of guests that float over the host. */
  floatingMiB: number;
  hugePages: { sizeKiB: number; total: number; used: number }[];
}

export interface MappedPool {
  name: string;
  /** Null where it has no NUMA node, or nobody has said which. */
  cell: number | null;
  total: number;
  /** The VM that holds each of its devices in use. */
  vmIds: string[];
  /** Nobody has said which VM holds what. */
  isGuessed: boolean;
}

export interface Use {
  used: number;
  capacity: number;
}

export type Totals = Record<'dedicatedCpus' | 'sharedVcpus' | 'memoryMiB', Use>;

/** Who has each CPU of a host: all that the core map draws. */
export interface HostMap {
  name: string;
  known: Host['known'];
  /** Empty where the layout is unknown. */
  cells: MappedCell[];
  totals: Totals;
  /** Dedicated CPUs that VMs take, where nobody said which. */
  unlocatedCpus: number;
  vms: MappedVm[];
  /** Absent for a host that has none. */
  devices?: MappedPool[];
}

export function hostMap(host: HostState): HostMap {
  const vms = Array.from(host.holdings.values(), (holding) => mapVm(host, holding));
  // In the order of their CPUs, with the floating VMs last.
  const firstPin = (vm: MappedVm) => Math.min(...vm.pins, MAX_CPU_ID + 1);
  vms.sort(
    (a, b) => firstPin(a) - firstPin(b) || compareNames(a.name, b.name) || compareNames(a.id, b.id),
  );
  const holders = groupBy(
    vms.flatMap((vm) => [...vm.pins, vm.emulatorCpu].map((cpu) => ({ cpu, vm }))),
    ({ cpu }) => cpu,
  );
  const { known } = host.spec;
  const unlocatedCpus = unlocatedCpusOf(host);
  const arePinsKnown = (known === 'all' || unlocatedCpus === 0) && host.used.unmeasuredVms === 0;
  const mapCpu = (cell: CellState, cpu: number): MappedCpu => {
    const onCpu = (holders.get(cpu) ?? []).map(({ vm }) => vm);
    const use = host.pinsOnShared && onCpu.length === 0 ? 'shared' : cpuUse(cell, cpu, onCpu);
    return {
      cpu,
      use: use === 'free' && !arePinsKnown ? 'unknown' : use,
      vmIds: onCpu.map((vm) => vm.id),
    };
  };
  const cells = (host.hasKnownLayout ? host.cells : []).map((cell) => ({
    id: cell.id,
    cores: cell.spec.cores.map((core) => core.map((cpu) => mapCpu(cell, cpu))),
    dedicatedCpus: host.pinsOnShared ? 0 : cell.dedicatedCpus.size,
    freeDedicated: arePinsKnown ? cell.freeDedicated : null,
    sharedCpus: cell.sharedCpus.length,
    memoryMiB: cell.memoryMiB,
    boundMiB: cell.memoryUsedMiB,
    floatingMiB: floatingMemoryOn(host, cell),
    hugePages: cell.pools
      .slice(0, -1)
      .filter((pool) => pool.totalKiB > 0)
      .map(({ sizeKiB, totalKiB, usedKiB }) => ({
        sizeKiB,
        total: totalKiB / sizeKiB,
        used: usedKiB / sizeKiB,
      })),
  }));
  const devices = host.devices && { devices: mapDevices(host.devices) };
  return { name: host.name, known, cells, totals: totalsOn(host), unlocatedCpus, vms, ...devices };
}

/** Link bandwidth is a resource too, and has millions of units. */
const MOST_DEVICES_MAPPED = 1024;

function mapDevices({ pciPools, pools, account }: HostDevices): MappedPool[] {
  return [...pciPools, ...pools]
    .filter(({ total }) => total <= MOST_DEVICES_MAPPED)
    .map(({ name, cell, total }) => ({
      name,
      cell,
      total,
      vmIds: [...account.held].flatMap(([vmId, held]) => range(0, held[name] ?? 0).map(() => vmId)),
      isGuessed: account.inDoubt.has(name),
    }));
}

/** Such as an emulator thread's CPU, which Nova counts but does not name. */
export function unlocatedCpusOf({ used, holdings, pinsOnShared }: HostState): number {
  const held = sum(holdings.values(), ({ placement }) => heldCpus(placement).length);
  // Without a dedicated set, the host's own sum has them among the shared vCPUs.
  const wanted = pinsOnShared
    ? sum(holdings.values(), ({ sized }) => requirementsOf(sized).dedicatedCpus)
    : used.dedicatedCpus;
  return Math.max(0, wanted - held);
}

/** An unknown capacity is Infinity, which a meter shows as use alone. */
function totalsOn({ spec, used, capacity }: HostState): Totals {
  const useOf = (amount: keyof Totals) => ({
    used: used[amount],
    capacity: spec.known === 'name' ? Infinity : capacity[amount],
  });
  return {
    dedicatedCpus: useOf('dedicatedCpus'),
    sharedVcpus: useOf('sharedVcpus'),
    memoryMiB: useOf('memoryMiB'),
  };
}

export function floatingMemoryOn(host: HostState, cell: CellState): number {
  const floatingMiB = host.used.memoryMiB - sum(host.cells, (each) => each.memoryUsedMiB);
  return floatingMiB <= 0
    ? 0
    : Math.round((floatingMiB * cell.memoryMiB) / (host.total.memoryMiB || 1));
}

function mapVm(host: HostState, { sized: vm, placement, isClaim }: Holding): MappedVm {
  const isLeftBehind = isClaim && vm.cloudState === AWAITING_CONFIRMATION;
  const priority = priorityOf(vm);
  const guestCells = requirementsOf(vm).cells;
  const floatsOn = placement.cells.filter((_, index) => guestCells[index]?.floatingVcpus.length);
  const floatsOver =
    guestCells.length === 0
      ? floatingRange(host, priority)
      : sortCpus(floatsOn.flatMap(({ cell }) => floatingRange(host, priority, cell)));
  return {
    id: vm.id,
    name: vm.name,
    flavor: vm.flavor.name,
    vcpus: vm.flavor.vcpus,
    memoryMiB: vm.flavor.memoryMiB,
    isSizeUnknown: vm.flavor.standIn !== undefined,
    priority,
    state: isLeftBehind ? 'former copy' : vmStatus(vm, isClaim ? undefined : host.spec.status),
    arriving: isClaim && !isLeftBehind,
    pins: placement.cells.flatMap((cell) => cell.pins),
    emulatorCpu: placement.cells[0]?.emulatorCpu ?? null,
    // A stand-in's CPU numbers mean nothing.
    range: host.hasKnownLayout && !vm.flavor.standIn ? floatsOver : [],
  };
}

function cpuUse(cell: CellState, cpu: number, vms: MappedVm[]): CpuUse {
  const isDedicated = cell.dedicatedCpus.has(cpu);
  if (vms.length === 0) {
    if (isDedicated) return 'free';
    return cell.sharedCpus.includes(cpu) ? 'shared' : 'reserved';
  }
  // A claim may overlap the spot VM that is being evicted for it.
  const present = vms.filter((vm) => !vm.arriving);
  if (!isDedicated || present.length > 1) return 'conflict';
  if (present.length < vms.length) return 'claimed';
  return present[0]?.emulatorCpu === cpu ? 'emulator' : 'pinned';
}
