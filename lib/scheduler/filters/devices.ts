import { groupBy, sum } from '@/lib/model/collections';
import { describePciRequest, type PciRequest, poolServes } from '@/lib/model/devices';
import type { Shape } from '@/lib/model/shape';
import { listNames } from '@/lib/model/words';
import { type FreeDevices, freeIn } from '../devices/pci';
import { type ProviderDemand, providerDemandsOf, takeFromProviders } from '../devices/providers';
import { type CellDemand, cellDemands } from '../numa/cell-room';
import { takePciNear } from '../numa/fit';
import { canSeatAll, firstSeatingThat } from '../numa/matching';
import { cellOptions } from '../numa/shortages';
import type { Request } from '../request';
import { type Amount, type Filter, timesInto } from '../rule';
import { checkAmounts, describeAmount, resourceOf } from '../rule-builders';
import type { CellState } from '../state/cell-state';
import type { HostState } from '../state/host-state';

const NO_DEVICES: FreeDevices = new Map();

export const childProviders: Filter = {
  id: 'providers',
  label: 'Child providers',
  summary: 'One provider, such as one GPU, must give the whole amount, and have the traits for it.',
  kind: 'additive',

  prepare({ shape }, state) {
    if (!state.has.devices || shape.groups.size === 0) return null;
    const demands = providerDemandsOf(shape);
    const resource = listNames(
      demands.map(({ amount, resourceClass }) => `${amount} ${resourceClass}`),
    );
    const traits = listNames([...shape.traits.keys()]);
    return ({ devices }, refuse) => {
      if (!devices?.pools.length) return Infinity;
      const { free } = devices.account;
      if (!takeFromProviders(devices, free, shape)) {
        const curable = refuse && takeFromProviders(devices, devices.totals, shape) !== null;
        refuse?.({ resource, needed: traits, available: 'none', curable: curable === true });
        return 0;
      }
      const [demand, another] = demands;
      if (!demand || another) return 1;
      return sum(devices.pools, (pool) => {
        const alone = { pools: [pool], rootTraits: devices.rootTraits };
        const suits = takeFromProviders(alone, free, shape) !== null;
        return suits ? timesInto(demand.amount, free.get(pool.name) ?? 0) : 0;
      });
    };
  },

  amounts({ shape }, state) {
    const [demand, another] = state.has.devices ? providerDemandsOf(shape) : [];
    return demand && !another ? [providerAmount(shape, demand)] : [];
  },

  // A VM that is there has its providers.
  prepareForPlaced: () => null,

  countsExactly: ({ shape }) => providerDemandsOf(shape).length <= 1,

  describe({ resource, needed, curable }) {
    const provider = needed === '' ? 'provider' : `provider that suits ${needed}`;
    return `Needs ${resource}, and no single ${provider} has that${curable ? ' free' : ''}.`;
  },
};

/** What the providers that could serve the demand have between them. */
function providerAmount(shape: Shape, demand: ProviderDemand): Amount {
  const poolsOn = ({ devices }: HostState) =>
    devices?.pools.filter((pool) =>
      takeFromProviders({ pools: [pool], rootTraits: devices.rootTraits }, devices.totals, shape),
    ) ?? [];
  const totalOn = (host: HostState) => sum(poolsOn(host), ({ total }) => total);
  return {
    resource: JSON.stringify([demand.resourceClass, demand.amount, [...demand.traits]]),
    needed: demand.amount,
    capacity: (host) => (host.devices?.pools.length ? totalOn(host) : Infinity),
    used: (host) => totalOn(host) - freeIn(poolsOn(host), freeOn(host)),
  };
}

/** Always on: even without Nova's PciPassthroughFilter, the host refuses what it cannot give. */
export const pciDevices: Filter = {
  id: 'pci-devices',
  label: 'PCI devices',
  summary:
    "The devices of a flavor's aliases and of SR-IOV ports must be free, as near the guest's NUMA nodes as its policy asks.",
  kind: 'additive',

  prepare(request, state) {
    const { requests } = request.pci;
    if (requests.length === 0) return null;
    const roomByCount = checkAmounts(pciAmounts(requests));
    const demands = cellDemands(request.shape, state.settings);
    const resource = listNames([...new Set(requests.map(describePciRequest))]);
    const policies = listNames([...new Set(requests.map(({ numaPolicy }) => numaPolicy))]);
    return (host, refuse) => {
      const room = roomByCount(host, refuse);
      if (room === 0 || !host.devices || !host.spec.pciPools || isCountEnough(request)) return room;
      // Where the guest has no seat at all, other filters say so.
      const seated = host.hasKnownLayout ? demands : [];
      if (!canSeatAll(cellOptions(host, seated))) return 1;
      if (hasSeat(host, host.cells, freeOn(host), requests, seated)) return 1;
      if (!refuse) return 0;
      const emptied = host.cells.map((cell) => cell.emptied());
      const curable = hasSeat(host, emptied, host.devices.totals, requests, seated);
      refuse({
        resource,
        needed: policies,
        available: seated.length > 0 ? 'far' : 'shared',
        curable,
      });
      return 0;
    };
  },

  amounts: ({ pci }) => pciAmounts(pci.requests),
  prepareForPlaced: () => null,
  countsExactly: isCountEnough,

  describe(shortage) {
    const { resource, needed, available } = shortage;
    if (available === 'shared')
      return `${resource} draw on the same devices, and too few are free.`;
    if (available === 'far') {
      return `No NUMA node that has room for the guest has ${resource} free near it, as the affinity policy ${needed} asks.`;
    }
    return describeAmount(
      shortage,
      `${needed === 1 ? 'device' : 'devices'} for ${resourceOf(shortage)}`,
    );
  },
};

function isCountEnough({ pci, shape }: Request): boolean {
  return pci.requests.length === 0 || (pci.requests.length === 1 && shape.cells.length === 0);
}

function freeOn({ devices }: HostState): FreeDevices {
  return devices?.account.free ?? NO_DEVICES;
}

function hasSeat(
  host: HostState,
  cells: CellState[],
  free: FreeDevices,
  requests: readonly PciRequest[],
  demands: CellDemand[],
): boolean {
  const accepts = (seating: CellState[]) => takePciNear(host, free, requests, seating);
  return firstSeatingThat(cellOptions(host, demands, cells), accepts) !== null;
}

/** A host whose devices nobody has stated passes, and the answer says "at most". */
function pciAmounts(requests: readonly PciRequest[]): Amount[] {
  return Array.from(groupBy(requests, describePciRequest), ([resource, alike]) => {
    const poolsOn = ({ spec }: HostState) =>
      spec.pciPools?.filter((pool) => alike.some((request) => poolServes(pool, request))) ?? [];
    const totalOn = (host: HostState) => sum(poolsOn(host), ({ total }) => total);
    return {
      resource,
      needed: sum(alike, (request) => request.count),
      capacity: (host) => (host.spec.pciPools ? totalOn(host) : Infinity),
      used: (host) => totalOn(host) - freeIn(poolsOn(host), freeOn(host)),
    };
  });
}

/** Whether the answer depends on which pools the host's VMs draw on, where nobody has said. */
export function restsOnGuess({ shape, pci }: Request, { devices }: HostState): boolean {
  const inDoubt = devices?.account.inDoubt;
  if (!devices || !inDoubt?.size) return false;
  const doubted = <Pool extends { name: string }>(pools: readonly Pool[]) =>
    pools.filter(({ name }) => inDoubt.has(name));

  const pciPools = doubted(devices.pciPools);
  const isPciPicky = pci.requests.some((request) => {
    const serving = pciPools.filter((pool) => poolServes(pool, request)).length;
    const isIndifferent = shape.cells.length === 0 && !devices.account.hasUnaccountedUse;
    return serving > 0 && !(isIndifferent && serving === pciPools.length);
  });
  const isProviderPicky = providerDemandsOf(shape).some((demand) => {
    const ofClass = doubted(devices.pools).filter(
      (pool) => pool.resourceClass === demand.resourceClass,
    );
    const differ = [...demand.traits.keys()].some(
      (trait) => new Set(ofClass.map(({ traits }) => traits.includes(trait))).size > 1,
    );
    return ofClass.length > 0 && (demand.amount > 1 || differ);
  });
  return isPciPicky || isProviderPicky;
}
