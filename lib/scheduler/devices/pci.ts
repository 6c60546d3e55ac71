import type { ClusterSettings } from '@/lib/model/cluster';
import { ownValue, sum } from '@/lib/model/collections';
import { type HeldDevices, type PciPool, type PciRequest, poolServes } from '@/lib/model/devices';
import type { Cell } from '@/lib/model/host';
import type { Requirements } from '@/lib/model/requirements';

/** The free devices of each pool, by its name. */
export type FreeDevices = ReadonlyMap<string, number>;

export interface PciDemand {
  requests: readonly PciRequest[];
  /** Those that the flavor names, and whose devices nobody has stated. */
  unknownAliases: readonly string[];
}

const NO_PCI: PciDemand = { requests: [], unknownAliases: [] };

export function pciDemandOf(shape: Requirements, { pciAliases = {} }: ClusterSettings): PciDemand {
  if (shape.pciAliases.length + shape.pciRequests.length === 0) return NO_PCI;
  const requests: PciRequest[] = [];
  const unknownAliases: string[] = [];
  for (const { alias, count } of shape.pciAliases) {
    if (shape.pciRequests.some((recorded) => recorded.alias === alias)) continue;
    const stated = ownValue(pciAliases, alias);
    if (!stated) unknownAliases.push(alias);
    else
      requests.push({
        ...stated,
        alias,
        count,
        numaPolicy: shape.pciNumaPolicy ?? stated.numaPolicy,
      });
  }
  return { requests: [...requests, ...shape.pciRequests], unknownAliases };
}

export function freeIn(pools: readonly { name: string }[], free: FreeDevices): number {
  return sum(pools, ({ name }) => Math.max(0, free.get(name) ?? 0));
}

/** A guest's place on a host. With no `cellIds` it floats, and any device will do. */
export interface Seating {
  cells: readonly Pick<Cell, 'id' | 'socket'>[];
  cellIds: readonly number[];
}

/** The devices that Nova would give a guest, or null (`nova/pci/stats.py`, `apply_requests`). */
export function takePci(
  pools: readonly PciPool[],
  free: FreeDevices,
  requests: readonly PciRequest[],
  seating: Seating,
): HeldDevices | null {
  const left = new Map(free);
  const taken: HeldDevices = {};
  for (const request of requests) {
    let wanted = request.count;
    for (const { name } of poolsFor(pools, left, request, seating)) {
      const share = Math.min(wanted, left.get(name) ?? 0);
      if (share <= 0) continue;
      left.set(name, (left.get(name) ?? 0) - share);
      taken[name] = (taken[name] ?? 0) + share;
      wanted -= share;
    }
    if (wanted > 0) return null;
  }
  return taken;
}

/** `_filter_pools_for_numa_cells`: the guest's own nodes first, then what its policy allows. */
export function poolsFor(
  pools: readonly PciPool[],
  free: FreeDevices,
  request: PciRequest,
  { cells, cellIds }: Seating,
): PciPool[] {
  const serving = pools.filter((pool) => poolServes(pool, request));
  if (cellIds.length === 0) return serving;
  const suffice = (some: PciPool[]) => freeIn(some, free) >= request.count;
  const local = serving.filter(({ cell }) => cell !== null && cellIds.includes(cell));
  if (request.numaPolicy === 'required' || suffice(local)) return local;

  if (request.numaPolicy === 'socket') {
    const socketOf = (id: number | null) => cells.find((cell) => cell.id === id)?.socket;
    const sockets = cellIds.flatMap((id) => socketOf(id) ?? []);
    return serving.filter(({ cell }) => sockets.includes(socketOf(cell) ?? -1));
  }
  const near = serving.filter((pool) => pool.cell === null || local.includes(pool));
  if (request.numaPolicy === 'legacy' || suffice(near)) return near;
  return [...near, ...serving.filter((pool) => !near.includes(pool))];
}
