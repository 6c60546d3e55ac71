import type { ClusterSettings } from '@/lib/model/cluster';
import { itemAt } from '@/lib/model/collections';
import type { HeldDevices, PciRequest } from '@/lib/model/devices';
import type { Shape } from '@/lib/model/shape';
import type { CellPlacement, Placement } from '@/lib/model/vm';
import { type FreeDevices, takePci } from '../devices/pci';
import { takeFromProviders } from '../devices/providers';
import type { Request } from '../request';
import type { CellState } from '../state/cell-state';
import type { HostState } from '../state/host-state';
import {
  type CellDemand,
  candidatePools,
  cellDemands,
  cellRoom,
  chooseEmulatorCpu,
  choosePins,
  poolRoom,
} from './cell-room';
import { firstSeating, firstSeatingThat } from './matching';

/**
 * The cells, pins, pages and devices that Nova would give a guest on a host, or null if it does not
 * fit. `cellIds` names the host cell of each guest cell, where the cloud lets us choose.
 */
export function fitOn(
  host: HostState,
  request: Pick<Request, 'shape' | 'pci'>,
  settings: ClusterSettings,
  cellIds?: readonly number[],
): Placement | null {
  const { shape, pci } = request;
  const { devices } = host;
  const demands = cellDemands(shape, settings);
  const ordered = orderCells(host, shape, settings, pci.requests.length > 0);
  const options = demands.map((demand, index) =>
    ordered
      .filter((cell) => !cellIds || cell.id === cellIds[index])
      .filter((cell) => cellRoom(cell, demand, host.spec) > 0),
  );
  const needsPci = devices && host.spec.pciPools && pci.requests.length > 0;
  const pciNear = (cells: CellState[]) =>
    needsPci ? takePciNear(host, devices.account.free, pci.requests, cells) : {};
  const seating = needsPci ? firstSeatingThat(options, pciNear) : firstSeating(options);
  if (!seating) return null;

  const cells = seating.map((cell, index) => settle(cell, itemAt(demands, index)));
  if (!devices) return { host: host.name, cells };
  const held = { ...pciNear(seating), ...takeFromProviders(devices, devices.account.free, shape) };
  return { host: host.name, cells, ...(Object.keys(held).length > 0 && { devices: held }) };
}

/** The PCI devices of a guest that sits on these cells. */
export function takePciNear(
  { spec }: HostState,
  free: FreeDevices,
  requests: readonly PciRequest[],
  cells: CellState[],
): HeldDevices | null {
  const seating = { cells: spec.cells, cellIds: cells.map(({ id }) => id) };
  return takePci(spec.pciPools ?? [], free, requests, seating);
}

/**
 * The order in which the compute host's claim tries its cells. Ties keep the listed order. Free PCI
 * devices count first for a guest that wants some. Only Nova's scheduler steers other guests away
 * from them, and the claim overrules its choice.
 */
export function orderCells(
  { cells, devices }: HostState,
  shape: Shape,
  settings: ClusterSettings,
  wantsPci = false,
): CellState[] {
  if (cells.length <= shape.cells.length) return cells;
  const freeCpus = (cell: CellState) =>
    shape.cpuPolicy === 'shared' ? -cell.sharedVcpusUsed : cell.freeDedicated;
  const freeMemory = (cell: CellState) => cell.memoryMiB - cell.memoryUsedMiB;
  const direction = settings.cellOrder === 'pack' ? 1 : -1;
  const ordered = cells.toSorted(
    (a, b) => direction * (freeCpus(a) - freeCpus(b) || freeMemory(a) - freeMemory(b)),
  );
  if (!devices || !wantsPci) return ordered;
  return ordered.sort((a, b) => devices.freePciOn(b.id) - devices.freePciOn(a.id));
}

function settle(cell: CellState, { guest, shape, dedicatedCpus }: CellDemand): CellPlacement {
  const pinCount = guest.pinnedVcpus.length;
  const pins = pinCount === 0 ? [] : choosePins(cell, pinCount, shape.threadPolicy);
  const placed: CellPlacement = { cell: cell.id, pins };
  if (dedicatedCpus > pinCount) placed.emulatorCpu = chooseEmulatorCpu(cell, pins);
  if (shape.pageRequest !== null) {
    const pools = candidatePools(cell, shape.pageRequest);
    placed.pageSizeKiB = pools.find((pool) => poolRoom(pool, guest.memoryMiB) > 0)?.sizeKiB;
  }
  return placed;
}
