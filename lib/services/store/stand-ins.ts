import { requirementsOf } from '@/lib/model/requirements';
import { type CellPlacement, type Claim, heldCpus, type Placement, type Vm } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Holding, HostState } from '@/lib/scheduler/state/host-state';

/**
 * On a real cloud we know how many CPUs of a node a claim or an isolated emulator thread takes,
 * but not which. This gives them CPUs that no reported pin has, so that each node's count is right.
 */
export function seatStandIns(state: ClusterState, hosts: Iterable<HostState>): void {
  for (const host of hosts) {
    if (!host.hasKnownLayout) continue;
    const holdings = [...host.holdings.values()];
    const loose = holdings.filter(({ vm, isClaim }) => isClaim || lacksEmulatorCpu(vm));
    if (loose.length === 0) continue;

    const seat = seatPicker(host, new Set(holdings.flatMap(reportedCpus)));
    // In one order, so that every process picks alike.
    for (const holding of loose.sort((a, b) => (a.vm.id < b.vm.id ? -1 : 1))) {
      const { placement, isClaim } = holding;
      // One that is resized on this host comes twice.
      const vm = state.vm(holding.vm.id);
      if (isClaim) state.put({ ...vm, claim: seatClaim(placement, seat) });
      else state.put({ ...vm, placement: seatEmulator(placement, seat) });
    }
  }
}

function lacksEmulatorCpu(vm: Vm): boolean {
  const first = vm.placement?.cells[0];
  if (!first || first.pins.length === 0 || requirementsOf(vm).emulatorPolicy !== 'isolate')
    return false;
  return first.emulatorCpu === undefined || first.emulatorAssumed === true;
}

function reportedCpus({ vm, placement, isClaim }: Holding): number[] {
  if (isClaim) return [];
  return lacksEmulatorCpu(vm) ? placement.cells.flatMap(({ pins }) => pins) : heldCpus(placement);
}

/** Takes a CPU of a node: the one it had if that is free. Undefined when the node is full. */
type Seat = (cell: number, had: number | undefined) => number | undefined;

function seatPicker(host: HostState, taken: Set<number>): Seat {
  return (cell, had) => {
    const free = [...(host.cell(cell)?.dedicatedCpus ?? [])].filter((cpu) => !taken.has(cpu));
    const cpu = free.find((each) => each === had) ?? free[0];
    if (cpu !== undefined) taken.add(cpu);
    return cpu;
  };
}

function seatClaim(claim: Claim, seat: Seat): Claim {
  const reseat = (placed: CellPlacement): CellPlacement => {
    const { cell, pins, emulatorCpu } = placed;
    return {
      ...placed,
      pins: pins.map((cpu) => seat(cell, cpu) ?? cpu),
      ...(emulatorCpu !== undefined && { emulatorCpu: seat(cell, emulatorCpu) ?? emulatorCpu }),
    };
  };
  return { ...claim, cells: claim.cells.map(reseat) };
}

function seatEmulator({ cells, ...placement }: Placement, seat: Seat): Placement {
  const reseat = (placed: CellPlacement): CellPlacement => ({
    ...placed,
    emulatorCpu: seat(placed.cell, placed.emulatorCpu),
    emulatorAssumed: true,
  });
  return {
    ...placement,
    cells: cells.map((placed, index) => (index === 0 ? reseat(placed) : placed)),
  };
}
