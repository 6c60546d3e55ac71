import { groupBy, itemAt, sum } from '@/lib/model/collections';
import { SPOT_CLASS } from '@/lib/model/flavor';
import { canBeShelved } from '@/lib/model/requirements';
import type { Placement, Vm } from '@/lib/model/vm';
import { passes, prepareChecks } from './checks';
import type { Request } from './request';
import { settleOn } from './schedule';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';

export interface Displacement {
  victims: Vm[];
  placement: Placement;
}

/** Bounds the sets of victims tried on one host. Past it the best set so far stands. */
const TRIES_PER_HOST = 20_000;

export function isSpot(vm: Vm): boolean {
  return vm.flavor.class === SPOT_CLASS;
}

/**
 * The spot VMs whose eviction lets a request start: the fewest that are running, then the fewest in
 * all, then the least memory. Null if there are none, or if the request is itself spot. Changes nothing.
 */
export function findDisplacement(state: ClusterState, request: Request): Displacement | null {
  if (isSpot(request.vm)) return null;
  let best: Vm[] | undefined;
  let bestHost: HostState | undefined;
  for (const host of state.hosts) {
    const victims = victimsOn(state, request, host, best ? countRunning(best) : Infinity);
    if (victims && (!best || compareVictims(victims, best) < 0)) {
      best = victims;
      bestHost = host;
    }
  }
  return best && bestHost ? displace(state, request, bestHost, best) : null;
}

/** Where the request would sit once these victims have left its host, or null if it would not fit. */
function displace(
  state: ClusterState,
  request: Request,
  host: HostState,
  victims: Vm[],
): Displacement | null {
  return state.trial(() => {
    for (const victim of victims) state.remove(victim.id);
    const placement = passes(prepareChecks(state, request), host) && settleOn(state, request, host);
    return placement ? { victims, placement } : null;
  });
}

function compareVictims(a: Vm[], b: Vm[]): number {
  const memoryOf = (vms: Vm[]) => sum(vms, (vm) => vm.flavor.memoryMiB);
  return countRunning(a) - countRunning(b) || a.length - b.length || memoryOf(a) - memoryOf(b);
}

function countRunning(vms: Vm[]): number {
  return vms.filter(isRunning).length;
}

function isRunning(vm: Vm): boolean {
  return vm.state === 'running';
}

/**
 * A VM that is marked "do not move", or that the cloud is busy with, keeps its room. So does one
 * with an ephemeral disk: it would go with the room, since Nova shelves only the root disk.
 */
function mayEvict(vm: Vm): boolean {
  if (!isSpot(vm) || !vm.movable || vm.claim || vm.cloudState) return false;
  return vm.flavor.ephemeralGiB === 0 && canBeShelved(vm);
}

function victimsOn(
  state: ClusterState,
  request: Request,
  host: HostState,
  mostRunning: number,
): Vm[] | null {
  const spots = [...host.holdings.values()].map(({ vm }) => vm).filter(mayEvict);
  const fitsWithout = (victims: Vm[]) => displace(state, request, host, victims) !== null;
  if (spots.length === 0 || !fitsWithout(spots)) return null;

  // Evicting a stopped VM interrupts nothing, so running ones go only where all those would not do.
  const stopped = spots.filter((vm) => !isRunning(vm));
  const running = fewest(spots.filter(isRunning), mostRunning, (some) =>
    fitsWithout([...stopped, ...some]),
  );
  if (!running) return null;
  const others = fewest(stopped, Infinity, (some) => fitsWithout([...some, ...running]));
  return others && [...others, ...running];
}

/** The smallest set of these VMs that is enough, or null if that has more than `most`. */
function fewest(spots: Vm[], most: number, fitsWithout: (victims: Vm[]) => boolean): Vm[] | null {
  const kinds = [
    ...groupBy(
      spots.sort((a, b) => a.id.localeCompare(b.id)),
      kindOf,
    ).values(),
  ];
  let tries = 0;
  for (let size = 0; size <= Math.min(most, spots.length); size++) {
    const enough: Vm[][] = [];
    for (const victims of selections(kinds, size)) {
      if (++tries > TRIES_PER_HOST) return spareWherePossible(spots, fitsWithout);
      if (fitsWithout(victims)) enough.push(victims);
    }
    if (enough.length > 0) return itemAt(enough.sort(compareVictims), 0);
  }
  return null;
}

/** VMs of one kind free the same room, so it does not matter which of them goes. */
function kindOf({ flavor, placement, group, project, publicIp }: Vm): string {
  return JSON.stringify([
    flavor,
    placement?.cells.map(({ cell }) => cell),
    group,
    project,
    publicIp,
  ]);
}

/** Every way to take `size` VMs from the kinds, counting VMs of one kind as the same. */
function* selections(kinds: Vm[][], size: number): Generator<Vm[]> {
  const [first, ...rest] = kinds;
  if (size === 0) yield [];
  if (size === 0 || !first) return;
  const least = Math.max(0, size - sum(rest, (kind) => kind.length));
  for (let taken = Math.min(size, first.length); taken >= least; taken--) {
    for (const others of selections(rest, size - taken))
      yield [...first.slice(0, taken), ...others];
  }
}

function spareWherePossible(spots: Vm[], fitsWithout: (victims: Vm[]) => boolean): Vm[] {
  let victims = spots;
  for (const vm of spots.toSorted((a, b) => a.flavor.memoryMiB - b.flavor.memoryMiB)) {
    const others = victims.filter((victim) => victim !== vm);
    if (fitsWithout(others)) victims = others;
  }
  return victims;
}
