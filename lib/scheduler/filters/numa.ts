import { count, formatMiB, formatPageSize } from '@/lib/model/words';
import { cellClaim } from '../numa/cell-claim';
import { type CellDemand, cellDemands, cellRoom } from '../numa/cell-room';
import { canSeatAll } from '../numa/matching';
import { cellOptions, placedShortages, reportNumaShortages } from '../numa/shortages';
import type { Filter, Shortage } from '../rule';
import type { HostState } from '../state/host-state';

/** Always on: even without Nova's NUMATopologyFilter, the host refuses a guest that does not fit. */
export const numa: Filter = {
  id: 'numa',
  label: 'NUMA fit',
  summary: 'Each guest node must fit on its own host node: CPUs, memory and huge pages.',
  kind: 'additive',

  prepare({ shape }, state) {
    if (shape.cells.length === 0) return null;
    const demands = cellDemands(shape, state.settings);
    return (host, refuse) => {
      if (host.spec.lacksNuma) {
        refuse?.({ resource: 'topology', needed: 'NUMA', available: 'none', curable: false });
        return 0;
      }
      // The filter "known-host" has the word there.
      if (!host.hasKnownLayout) return Infinity;
      const room = hostRoom(host, demands);
      if (room === 0 && refuse) reportNumaShortages(host, demands, refuse);
      return room;
    };
  },

  prepareForPlaced({ shape }, state, placement) {
    const demands = cellDemands(shape, state.settings);
    return (host, refuse) => {
      if (!host.hasKnownLayout || placement.cells.length === 0) return Infinity;
      const shortages = placedShortages(host, demands, placement);
      for (const shortage of shortages) refuse?.(shortage);
      return shortages.length === 0 ? 1 : 0;
    };
  },

  cellClaims: ({ shape }, state) => cellDemands(shape, state.settings).map(cellClaim),

  // How many wide guests fit depends on the order of cells, and `require` on which threads pair up.
  countsExactly: ({ shape }) => shape.cells.length <= 1 && shape.threadPolicy !== 'require',

  describe,
};

function hostRoom(host: HostState, demands: CellDemand[]): number {
  const demand = demands[0];
  if (!demand || demands.length > 1) return canSeatAll(cellOptions(host, demands)) ? 1 : 0;
  let room = 0;
  for (const cell of host.cells) room += cellRoom(cell, demand, host.spec);
  return room;
}

function describe({ resource, needed, available, cell }: Shortage): string {
  const node = `NUMA node ${cell}`;
  const neededMemory = formatMiB(Number(needed));
  const freeMemory = formatMiB(Number(available));
  switch (resource) {
    case 'topology':
      return 'The host reports no NUMA topology, so it takes no guest that has one.';
    case 'cells':
      return `Needs ${needed} NUMA nodes, and the host has ${available}.`;
    case 'dedicated-cpus':
      return `${node} has ${available} of the ${count(Number(needed), 'free dedicated CPU')} needed.`;
    case 'sibling-threads':
      return `${node} has ${available} of the ${needed} free sibling threads needed.`;
    case 'shared-vcpus':
      return `${node} has ${available} of the ${count(Number(needed), 'free shared vCPU')} needed.`;
    case 'shared-size':
      return `${node} has ${count(Number(available), 'shared CPU')}, fewer than the guest's ${needed}.`;
    case 'memory':
      return `${node} has ${freeMemory} of the ${neededMemory} of free memory needed.`;
    case 'memory-size':
      return `${node} has ${freeMemory} in small pages, less than the guest's ${neededMemory}.`;
    case 'pages':
      return `${node} has ${freeMemory} of the ${neededMemory} of free pages needed.`;
    case 'page-size':
      return `${node} has no ${typeof needed === 'number' ? formatPageSize(needed) : needed} pages.`;
    case 'page-multiple':
      return `${neededMemory} is not a whole number of ${formatPageSize(Number(available))} pages.`;
    case 'no-smt':
      return `Thread policy isolate needs cores of one thread, and ${node} has ${available}.`;
    case 'release':
      return `A guest node with no pinned vCPU needs Nova ${needed}; this cluster runs ${available}.`;
    case 'emulator':
      return 'An isolated emulator thread needs a pinned vCPU on the first guest node.';
    case 'missing-cell':
      return `The VM is on ${node}, which the host lacks.`;
    case 'pins-outside':
      return `Pinned to CPUs ${needed}, which are outside the dedicated set of ${node}.`;
    default:
      return `Pinned to CPUs ${needed}, as another VM is.`;
  }
}
