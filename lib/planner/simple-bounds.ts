import { addCount, itemAt, sum } from '@/lib/model/collections';
import { passes, prepareChecks } from '@/lib/scheduler/checks';
import { requestFor } from '@/lib/scheduler/request';
import { runningAt } from '@/lib/scheduler/schedule';
import { leastEvictions } from './greedy/evictions';
import type { Kind } from './problem/kind';
import { admits, type Problem } from './problem/problem';
import type { Scoreboard } from './scoreboard';

/** Bounds that need no solver. They settle most requests to start one VM. */
export function addSimpleBounds(problem: Problem, scoreboard: Scoreboard): void {
  const { displaced, guests, task } = problem;
  const guestKinds = new Set(guests.map(({ kind }) => kind));
  const base = Math.max(
    displaced.length,
    ...Array.from(guestKinds, (kind) => leastToSeat(problem, kind)),
    clusterAdmitsGuests(problem) && hasRoomInAll(problem) ? 0 : Infinity,
  );
  scoreboard.addCut({ base, perPrize: 0 });
  if (task.prize?.kind === 'empty-hosts') scoreboard.capPrizes(mostEmptied(problem));
}

function leastToSeat({ sites }: Problem, kind: Kind): number {
  let least = Infinity;
  for (const site of sites) {
    if (!admits(site, kind)) continue;
    const seats = site.movable.map(({ seat }) => seat);
    for (const { needs } of kind.seatsOn(site.host)) {
      least = Math.min(least, leastEvictions(site.free, needs, seats));
    }
  }
  return least;
}

/** Whether the open hosts together have the room that guests and drained VMs need. No move adds to it. */
function hasRoomInAll({ sites, guests, displaced, arriving, dimensions }: Problem): boolean {
  const needed = new Map<number, number>();
  for (const { kind } of [...guests, ...displaced.map(({ seat }) => seat)]) {
    for (const { axis, amount } of dimensions.charges(kind.demand.host, null)) {
      addCount(needed, axis, amount);
    }
  }
  const open = sites.filter((site) => arriving.some((kind) => admits(site, kind)));
  return [...needed].every(
    ([axis, amount]) => amount <= sum(open, ({ free }) => Math.max(0, itemAt(free, axis))),
  );
}

/** Quotas and address pools are the same wherever the guests start, and whatever moves. */
function clusterAdmitsGuests({ state, filters, guests }: Problem): boolean {
  if (state.hosts.length === 0) return guests.length === 0;
  const anyHost = itemAt(state.hosts, 0);
  const wide = filters.filter(({ clusterWide, kind }) => clusterWide && kind !== 'opaque');
  return state.trial(() =>
    guests.every(({ vm }) => {
      const isAdmitted = passes(prepareChecks(state, requestFor(state, vm), wide), anyHost);
      state.put(runningAt(vm, { host: anyHost.name, cells: [] }));
      return isAdmitted;
    }),
  );
}

/** Each VM of an emptied host takes a move. */
function mostEmptied({ sites, task }: Problem): number {
  const sizes = sites.filter(({ canBeFreed }) => canBeFreed).map(({ movable }) => movable.length);
  let moves = 0;
  let emptied = 0;
  for (const size of sizes.sort((a, b) => a - b)) {
    moves += size;
    if (moves <= task.moveLimit) emptied++;
  }
  return emptied;
}
