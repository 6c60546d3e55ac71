import type { ClusterSettings } from '@/lib/model/cluster';
import { itemAt, sum } from '@/lib/model/collections';
import type { Shape } from '@/lib/model/shape';
import { type CellDemand, cellDemands, cellRoom } from '@/lib/scheduler/numa/cell-room';
import { orderCells } from '@/lib/scheduler/numa/fit';
import type { CellState } from '@/lib/scheduler/state/cell-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/**
 * Counts the wide guests, or guests on whole cores, that a host's NUMA nodes take, without choosing
 * their pins. Null where only playing the starts can tell.
 */
export function cellSlotCounter(
  shape: Shape,
  settings: ClusterSettings,
): (host: HostState) => number | null {
  const demands = cellDemands(shape, settings);
  const [demand] = demands;
  const needsPairs = shape.threadPolicy === 'require';
  if (!demand || !demands.every((each) => isAlike(each, demand))) return () => null;
  // The emulator thread may or may not break up a core.
  if (needsPairs && shape.emulatorPolicy === 'isolate') return () => null;

  const onAnyThreads: CellDemand = { ...demand, shape: { ...shape, threadPolicy: 'prefer' } };
  const roomOn = (cell: CellState, host: HostState) =>
    needsPairs
      ? Math.min(cellRoom(cell, onAnyThreads, host.spec), wholeCoreRoom(cell, demand))
      : cellRoom(cell, demand, host.spec);

  return (host) => {
    if (!host.hasKnownLayout) return host.spec.lacksNuma ? 0 : Infinity;
    if (needsPairs && host.cells.some((cell) => cell.threadsPerCore > 2)) return null;
    if (demands.length > host.cells.length) return 0;
    const rooms = host.cells.map((cell) => roomOn(cell, host));
    if (demands.length === 1) return sum(rooms, (room) => room);
    if (demands.length === host.cells.length) return Math.min(...rooms);
    return seatInOrder(host, demand, settings, rooms);
  };
}

function isAlike(a: CellDemand, b: CellDemand): boolean {
  return (
    a.dedicatedCpus === b.dedicatedCpus &&
    a.guest.pinnedVcpus.length === b.guest.pinnedVcpus.length &&
    a.guest.floatingVcpus.length === b.guest.floatingVcpus.length &&
    a.guest.memoryMiB === b.guest.memoryMiB
  );
}

/** For cores of two threads. An odd guest spoils the core that it half fills. */
function wholeCoreRoom(cell: CellState, { dedicatedCpus }: CellDemand): number {
  if (dedicatedCpus === 0) return Infinity;
  let wholeCores = 0;
  for (const core of cell.spec.cores) {
    let freeThreads = 0;
    for (const cpu of core) {
      if (cell.dedicatedCpus.has(cpu) && !cell.pinCounts.has(cpu)) freeThreads++;
    }
    if (freeThreads === 2) wholeCores++;
  }
  return Math.floor(wholeCores / Math.ceil(dedicatedCpus / 2));
}

/** Each guest takes the first nodes with room in Nova's order, which the guest itself then changes. */
function seatInOrder(
  host: HostState,
  demand: CellDemand,
  settings: ClusterSettings,
  rooms: number[],
): number {
  const { shape } = demand;
  const roomLeft = new Map(host.cells.map((cell, index) => [cell, itemAt(rooms, index)]));
  const taken: CellState[] = [];
  for (;;) {
    const open = orderCells(host, shape, settings).filter((cell) => roomLeft.get(cell) !== 0);
    if (open.length < shape.cells.length) break;
    for (const cell of open.slice(0, shape.cells.length)) {
      roomLeft.set(cell, (roomLeft.get(cell) ?? 0) - 1);
      shiftCounters(cell, demand, 1);
      taken.push(cell);
    }
  }
  for (const cell of taken) shiftCounters(cell, demand, -1);
  return taken.length / shape.cells.length;
}

/** Only the counters that the order of nodes depends on. */
function shiftCounters(cell: CellState, { guest, dedicatedCpus }: CellDemand, sign: 1 | -1): void {
  cell.freeDedicated -= sign * dedicatedCpus;
  cell.sharedVcpusUsed += sign * guest.floatingVcpus.length;
  cell.memoryUsedMiB += sign * guest.memoryMiB;
}
