import { groupBy, itemAt } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import { requestFor } from '@/lib/scheduler/request';
import { cheapestEviction } from './greedy/evictions';
import type { Blocker, Plan } from './plan';
import { refusedOnlyByStatus } from './problem/eligibility';
import type { Kind } from './problem/kind';
import { admits, type Problem, type Resident, type Site } from './problem/problem';
import type { Solution } from './scoreboard';

type Obstacles = Pick<Plan, 'blockers' | 'unavailableHosts'>;

/** Names the blockers of only the nearest misses: a full cluster has them on every host. */
const MOST_HOSTS_NAMED = 5;

/** What keeps the best solution from doing more. */
export function findObstacles(problem: Problem, best: Solution | null): Obstacles {
  const { state, task, sites, guests, target, filters } = problem;
  const moved = new Set(best?.moves.map(({ resident }) => resident.vm.id));
  const stuck = sites
    .filter((site) => site.isDrained)
    .flatMap((site) => [...site.fixed, ...site.movable].map((each) => blockerOf(site, each)))
    .filter(({ vmId }) => !moved.has(vmId));
  const wanted = new Set(best ? [] : guests.map(({ kind }) => kind));
  const blockers = [
    ...stuck,
    ...[...wanted].flatMap((kind) => blockersOfSeat(sites, kind, 'any')),
    ...(target ? blockersOfSeat(sites, target, 'fixed') : []),
    ...(task.prize?.kind === 'empty-hosts' ? blockersOfEmptying(sites) : []),
  ];

  const wantingRoom: Vm[] = [
    ...(best?.moves.length === 0 ? [] : task.guests),
    ...blockers.filter(({ why }) => why === 'no-destination').map(({ vmId }) => state.vm(vmId)),
  ];
  const tests = wantingRoom.map((vm) => refusedOnlyByStatus(state, requestFor(state, vm), filters));
  return {
    // A VM in flight is on two hosts, and is named on the first.
    blockers: [...groupBy(blockers, ({ vmId }) => vmId).values()].map((same) => itemAt(same, 0)),
    unavailableHosts: sites
      .filter(({ host, isDrained }) => !isDrained && !task.avoided.has(host))
      .filter(({ host }) => tests.some((test) => test(host)))
      .map(({ host }) => host.name),
  };
}

function blockerOf(site: Site, resident: Resident & { why?: Blocker['why'] }): Blocker {
  return { vmId: resident.vm.id, host: site.host.name, why: resident.why ?? 'no-destination' };
}

/** The VMs that would have to leave for one more VM of a kind: the fixed ones, if there are any. */
function blockersOfSeat(sites: Site[], kind: Kind, named: 'any' | 'fixed'): Blocker[] {
  const misses = sites.flatMap((site) => {
    if (!admits(site, kind) || (named === 'fixed' && site.fixed.length === 0)) return [];
    const fixed = new Set<Resident>(site.fixed);
    const costOf = (resident: Resident) => (fixed.has(resident) ? site.movable.length + 1 : 1);
    const [cheapest] = kind
      .seatsOn(site.host)
      .flatMap(({ needs }) => {
        return cheapestEviction(site.free, needs, [...fixed, ...site.movable], costOf) ?? [];
      })
      .sort((a, b) => a.cost - b.cost);
    const inTheWay = cheapest?.residents ?? [];
    const fixedInTheWay = inTheWay.filter((resident) => fixed.has(resident));
    const shown = fixedInTheWay.length > 0 || named === 'fixed' ? fixedInTheWay : inTheWay;
    return [{ size: inTheWay.length, blockers: shown.map((each) => blockerOf(site, each)) }];
  });
  return nearest(misses);
}

function blockersOfEmptying(sites: Site[]): Blocker[] {
  return nearest(
    sites
      .filter(({ host }) => host.spec.status === 'enabled')
      .map((site) => ({
        size: site.fixed.length + site.movable.length,
        blockers: site.fixed.map((resident) => blockerOf(site, resident)),
      })),
  );
}

function nearest(misses: { size: number; blockers: Blocker[] }[]): Blocker[] {
  return misses
    .filter(({ blockers }) => blockers.length > 0)
    .sort((a, b) => a.size - b.size)
    .slice(0, MOST_HOSTS_NAMED)
    .flatMap(({ blockers }) => blockers);
}
