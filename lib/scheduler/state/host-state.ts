import type { UsageSample } from '@/lib/model/cluster';
import { addCount, itemAt, sum } from '@/lib/model/collections';
import { type Host, memoryMiBOf, traitsOf } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import { requirementsOf } from '@/lib/model/requirements';
import { type Claim, hypotheticalId, type Vm } from '@/lib/model/vm';
import type { PciDemand } from '../devices/pci';
import type { AggregateProfile } from './aggregate-profile';
import { CellState } from './cell-state';
import type { CellLayout } from './cpu-layout';
import { HostDevices } from './host-devices';

/** Amounts as Placement counts them. Dedicated and shared CPUs are never added together. */
export interface HostAmounts {
  dedicatedCpus: number;
  sharedVcpus: number;
  memoryMiB: number;
  diskGiB: number;
}

export interface HostUse extends HostAmounts {
  /** Every guest vCPU, pinned or not: what Nova's CPU weigher counts. */
  vcpus: number;
  vms: number;
  /** VMs of unknown size whose use is missing from these amounts. */
  unmeasuredVms: number;
  /** Starts in flight, which Nova counts as IO operations. */
  ioOps: number;
  /** vCPUs on their way here, which no usage sample shows yet. */
  incomingVcpus: number;
  /** What the platform counts for the VMs besides their memory. */
  overheadMiB: number;
  /** Entitlement of shared vCPUs, in thousandths of a unit so that sums are exact. */
  milliUnits: number;
  resources: Map<string, number>;
  flavors: Map<string, number>;
}

/** A host's sample, brought up to date with the VMs that have left or arrived since. */
export interface HostLoad {
  cpuPercent: number;
  /** The busy CPUs of each VM that has arrived since. Null for one that no sample has measured. */
  arrivals: ReadonlyMap<string, number | null>;
  /** The vCPUs of the unmeasured arrivals, which `cpuPercent` leaves out. */
  unmeasuredVcpus: number;
}

/** A VM's hold on one host: where it is, or where it is going. */
export interface Holding {
  vm: Vm;
  /** The VM in the size that it has here, which differs during a resize. */
  sized: Vm;
  placement: Claim;
  isClaim: boolean;
  milliUnitsPerVcpu: number;
  overheadMiB: number;
  pci: PciDemand;
}

export function allocatable(total: number, reserved: number, ratio: number): number {
  return Math.floor((total - reserved) * ratio);
}

/** The VM's id, except for the second size of a VM that is resized on its own host. */
export function keyOf(vm: Vm, placement: Claim): string {
  const isSecond =
    placement !== vm.placement && placement.flavor && placement.host === vm.placement?.host;
  return isSecond ? hypotheticalId(vm.id, 1) : vm.id;
}

export class HostState {
  readonly name: string;
  readonly cells: CellState[];
  /** Without it, use is counted for the host as a whole. */
  readonly hasKnownLayout: boolean;
  readonly traits: ReadonlySet<string>;
  /** It has no dedicated set, and Nova pins guests on its shared CPUs. */
  readonly pinsOnShared: boolean;
  readonly devices: HostDevices | null;
  /** What the host really has. No single VM may exceed it, whatever the ratio. */
  readonly total: HostAmounts;
  /** (total − reserved) × ratio */
  readonly capacity: HostAmounts;
  readonly used: HostUse = {
    dedicatedCpus: 0,
    sharedVcpus: 0,
    memoryMiB: 0,
    diskGiB: 0,
    vcpus: 0,
    vms: 0,
    unmeasuredVms: 0,
    ioOps: 0,
    incomingVcpus: 0,
    overheadMiB: 0,
    milliUnits: 0,
    resources: new Map(),
    flavors: new Map(),
  };
  /** By `keyOf`. */
  readonly holdings = new Map<string, Holding>();
  /** The latest usage sample, or null when there is none. */
  sample: UsageSample | null = null;
  /** What that sample says of the host as it is now. A trial does not change it. */
  load: HostLoad | null = null;
  /** Replaced whenever its VMs change, other than in a trial. A copy has the same. */
  stamp: object = {};

  constructor(
    readonly spec: Host,
    readonly profile: AggregateProfile,
    private readonly layouts: CellLayout[],
  ) {
    this.pinsOnShared = layouts.some((layout) => layout.pinsOnShared);
    this.devices = HostDevices.of(spec);
    const dedicatedCpus = this.pinsOnShared
      ? 0
      : sum(layouts, (layout) => layout.dedicatedCpus.size);
    const sharedCpus = sum(layouts, (layout) => layout.sharedCpus.length);
    this.name = spec.name;
    this.hasKnownLayout = hasKnownLayout(spec);
    this.cells = spec.cells.map((cell, index) => new CellState(cell, itemAt(layouts, index)));
    this.traits = new Set(traitsOf(spec));
    this.total = {
      dedicatedCpus,
      sharedVcpus: sharedCpus,
      memoryMiB: memoryMiBOf(spec),
      diskGiB: spec.diskGiB ?? Infinity,
    };
    this.capacity = {
      dedicatedCpus,
      sharedVcpus: allocatable(sharedCpus, spec.reservedCpus, spec.cpuRatio),
      memoryMiB: allocatable(this.total.memoryMiB, spec.reservedMemoryMiB, spec.ramRatio),
      diskGiB: allocatable(this.total.diskGiB, spec.reservedDiskGiB, spec.diskRatio),
    };
  }

  /** The ids of the VMs that hold room here. */
  get vmIds(): string[] {
    return [...new Set(Array.from(this.holdings.values(), ({ vm }) => vm.id))];
  }

  cell(id: number): CellState | undefined {
    return this.cells.find((cell) => cell.id === id);
  }

  /** The same host with the same VMs, in these aggregates. */
  copy(profile: AggregateProfile): HostState {
    const copy = new HostState(this.spec, profile, this.layouts);
    const { resources, flavors } = this.used;
    copy.stamp = this.stamp;
    Object.assign(copy.used, this.used, {
      resources: new Map(resources),
      flavors: new Map(flavors),
    });
    for (const [id, holding] of this.holdings) copy.holdings.set(id, holding);
    for (const [index, cell] of copy.cells.entries()) cell.copyUseOf(itemAt(this.cells, index));
    if (this.devices) copy.devices?.copyUseOf(this.devices);
    return copy;
  }

  hold(holding: Holding): void {
    this.holdings.set(keyOf(holding.vm, holding.placement), holding);
    this.account(holding, 1);
  }

  release(key: string): void {
    const holding = this.holdings.get(key);
    if (!holding) return;
    this.holdings.delete(key);
    this.account(holding, -1);
  }

  private account(holding: Holding, sign: 1 | -1): void {
    const { vm, sized, placement, isClaim, milliUnitsPerVcpu, pci } = holding;
    const shape = requirementsOf(sized);
    const { used } = this;
    // Placement counts a guest as VCPU that was pinned without a dedicated set.
    if (shape.mayPinOnShared && this.total.dedicatedCpus === 0 && this.spec.known !== 'name') {
      used.sharedVcpus += sign * shape.pinnedVcpus.length;
    } else {
      used.dedicatedCpus += sign * shape.dedicatedCpus;
      used.sharedVcpus += sign * shape.sharedVcpus;
    }
    used.overheadMiB += sign * holding.overheadMiB;
    used.memoryMiB += sign * shape.memoryMiB;
    used.diskGiB += sign * shape.diskGiB;
    used.vcpus += sign * sized.flavor.vcpus;
    used.vms += sign;
    if (vm.flavor.standIn === 'unmeasured') used.unmeasuredVms += sign;
    used.milliUnits += sign * shape.sharedVcpus * milliUnitsPerVcpu;
    if (isClaim) used.incomingVcpus += sign * sized.flavor.vcpus;
    if (isClaim && !vm.placement) used.ioOps += sign;
    addCount(used.flavors, sized.flavor.standIn ? vm.flavor.name : sized.flavor.name, sign);
    for (const [name, amount] of shape.resources) addCount(used.resources, name, sign * amount);
    if (sign > 0) this.devices?.hold(keyOf(vm, placement), { shape, pci, placement });
    else this.devices?.release(keyOf(vm, placement));

    if (!this.hasKnownLayout) return;
    placement.cells.forEach((placed, index) => {
      this.cell(placed.cell)?.account(itemAt(shape.cells, index), placed, sign);
    });
    // A reported pin may lie on another cell than its guest, or outside the dedicated set.
    for (const { pins, emulatorCpu } of placement.cells) {
      for (const cpu of pins) this.accountPin(cpu, sign);
      if (emulatorCpu !== undefined) this.accountPin(emulatorCpu, sign);
    }
  }

  private accountPin(cpu: number, sign: 1 | -1): void {
    this.cells.find((cell) => cell.dedicatedCpus.has(cpu))?.accountPin(cpu, sign);
  }
}
