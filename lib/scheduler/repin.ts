import { itemAt } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { requirementsOf } from '@/lib/model/requirements';
import { type CellPlacement, heldCpus, type Placement, type Vm } from '@/lib/model/vm';
import { count } from '@/lib/model/words';
import { chooseEmulatorCpu, choosePins } from './numa/cell-room';
import type { CellState } from './state/cell-state';
import type { ClusterState } from './state/cluster-state';

/* New pins for a VM that stays where it is. Its memory cannot move, so each guest node keeps its host node. */

const OTHER_NODE = 'To use another node, restart the VM or migrate it.';

function lifted<T>(state: ClusterState, vm: Vm, work: () => T): T {
  return state.trial(() => {
    state.remove(vm.id);
    return work();
  });
}

/** Keeps each pin that is its own alone, and adds what the flavor needs besides. Text says why there are too few. */
export function keepingPins(state: ClusterState, vm: Vm, from: Placement): Placement | string {
  const host = state.host(from.host);
  const { cells: guestCells, threadPolicy } = requirementsOf(vm);
  if (from.cells.length !== guestCells.length) return `The NUMA nodes of ${vm.name} are unknown.`;
  return lifted(state, vm, () => {
    const cells: CellPlacement[] = [];
    for (const [index, placed] of from.cells.entries()) {
      const cell = host.cell(placed.cell);
      const needed = itemAt(guestCells, index).pinnedVcpus.length;
      const mended =
        cell &&
        mend(
          cell,
          placed,
          needed,
          choosePins(cell, needed, threadPolicy),
          threadPolicy === 'require',
        );
      if (!mended)
        return `Node ${placed.cell} of ${host.name} has too few free dedicated CPUs for ${vm.name}. ${OTHER_NODE}`;
      cells.push(mended);
    }
    return { ...from, cells };
  });
}

function mend(
  cell: CellState,
  placed: CellPlacement,
  needed: number,
  fresh: number[],
  needsSiblings: boolean,
): CellPlacement | null {
  const free = cell.freeThreads().flat();
  const kept = placed.pins.filter((cpu) => free.includes(cpu));
  if (kept.length < needed && fresh.length < needed) return null;
  const spare = fresh.filter((cpu) => !kept.includes(cpu));
  const isAnew = needsSiblings && kept.length < needed;
  const pins = isAnew
    ? fresh
    : Array.from(
        { length: needed },
        (_, vcpu) => kept.find((cpu) => cpu === placed.pins[vcpu]) ?? spare.shift() ?? -1,
      );
  return withEmulator(cell, placed, pins);
}

function withEmulator(
  cell: CellState,
  placed: CellPlacement,
  pins: number[],
): CellPlacement | null {
  const { emulatorCpu } = placed;
  if (emulatorCpu === undefined) return { ...placed, pins };
  const isFree = cell.freeThreads().flat().includes(emulatorCpu) && !pins.includes(emulatorCpu);
  const chosen = isFree ? emulatorCpu : chooseEmulatorCpu(cell, pins);
  return chosen === undefined ? null : { ...placed, pins, emulatorCpu: chosen };
}

/** The VM on exactly these CPUs, or why it cannot be. */
export function onCpus(
  state: ClusterState,
  vm: Vm,
  from: Placement,
  cpus: number[],
): Placement | string {
  const host = state.host(from.host);
  const pinned = from.cells.flatMap(({ pins }) => pins).length;
  if (cpus.length !== pinned)
    return `${vm.name} has ${count(pinned, 'pinned vCPU')}, and needs a CPU for each.`;
  const isOn = (cpu: number, id: number) => host.cell(id)?.spec.cores.flat().includes(cpu);
  const elsewhere = cpus.filter((cpu) => !from.cells.some(({ cell }) => isOn(cpu, cell)));
  if (elsewhere.length > 0) {
    const nodes = formatCpuSet(from.cells.map(({ cell }) => cell));
    return `The memory of ${vm.name} is on node ${nodes}, which does not have CPU ${formatCpuSet(elsewhere)}. ${OTHER_NODE}`;
  }
  return lifted(state, vm, () => {
    const free = host.cells.flatMap((cell) => cell.freeThreads().flat());
    const taken = cpus.filter((cpu) => !free.includes(cpu));
    if (taken.length > 0)
      return `CPU ${formatCpuSet(taken)} of ${host.name} is taken, or not in the dedicated set.`;
    const cells = from.cells.flatMap((placed) => {
      const cell = host.cell(placed.cell);
      const pins = cpus.filter((cpu) => isOn(cpu, placed.cell));
      return (cell && pins.length === placed.pins.length && withEmulator(cell, placed, pins)) || [];
    });
    return cells.length === from.cells.length
      ? { ...from, cells }
      : `Each node of ${vm.name} needs as many CPUs as it has now.`;
  });
}

/** The VM on the cores that others have begun, if that leaves more cores whole. Otherwise null. */
export function packed(state: ClusterState, vm: Vm, from: Placement): Placement | null {
  if (requirementsOf(vm).threadPolicy !== 'prefer' || heldCpus(from).length === 0) return null;
  const host = state.host(from.host);
  const cpus = lifted(state, vm, () =>
    from.cells.flatMap(({ cell, pins }) => {
      const cores = host.cell(cell)?.freeThreads() ?? [];
      return cores
        .toSorted((a, b) => a.length - b.length)
        .flat()
        .slice(0, pins.length);
    }),
  );
  const placement = onCpus(state, vm, from, cpus);
  if (typeof placement === 'string') return null;
  const wholeCores = () =>
    host.cells.flatMap((cell) =>
      cell.freeThreads().filter((core) => core.length === cell.threadsPerCore),
    ).length;
  const before = wholeCores();
  return state.trial(() => {
    state.put({ ...vm, placement });
    return wholeCores() > before ? placement : null;
  });
}
