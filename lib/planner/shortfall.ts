import { sum } from '@/lib/model/collections';
import { shapeOf } from '@/lib/model/shape';
import type { Plan, RoomShortfall, Shortfall } from './plan';
import type { Problem, Site } from './problem/problem';

type Resource = RoomShortfall['resource'];
type Totals = Pick<RoomShortfall, 'resource' | 'allocated' | 'wanted' | 'capacity'>;

const RESOURCES: Resource[] = ['dedicatedCpus', 'sharedVcpus', 'memoryMiB', 'diskGiB'];

/** The figures behind a goal that is impossible for want of room, or a consolidation that frees nothing. */
export function findShortfall(problem: Problem, plan: Plan): Shortfall | null {
  const { sites, task } = problem;
  const enabled = sites.filter(({ host }) => host.spec.status === 'enabled');
  if (plan.verdict === 'impossible') {
    const drained = sites.filter(({ isDrained }) => isDrained);
    return lackOfRoom(problem, totalsOf(problem, [...new Set([...enabled, ...drained])]), drained);
  }
  const freesNothing = plan.verdict !== 'none-found' && plan.steps.length === 0;
  if (task.prize?.kind !== 'empty-hosts' || !freesNothing) return null;
  const empty = new Set(plan.emptyHosts);
  const inUse = enabled.filter(({ host }) => !empty.has(host.name));
  return whyNoneIsFreed(problem, inUse, plan.verdict === 'optimal');
}

function whyNoneIsFreed(problem: Problem, inUse: Site[], isProven: boolean): Shortfall | null {
  const maxMigrations = problem.task.moveLimit;
  const candidates = inUse
    .filter(({ canBeFreed }) => canBeFreed)
    .sort((a, b) => a.movable.length - b.movable.length);
  const [quickest] = candidates;
  if (!quickest) return inUse.length > 0 ? { kind: 'fixed-vms', hosts: inUse.length } : null;

  const totals = totalsOf(problem, inUse);
  const roomy = candidates.find((site) => !lackOfRoom(problem, totals, [site]));
  if (!roomy) return lackOfRoom(problem, totals, [quickest]);
  const figures = { host: roomy.host.name, vms: roomy.movable.length, maxMigrations };
  if (figures.vms > maxMigrations) return { kind: 'moves', ...figures };
  return isProven ? { kind: 'fit', ...figures } : null;
}

function totalsOf(problem: Problem, sites: Site[]): Totals[] {
  return RESOURCES.map((resource) => ({
    resource,
    allocated: sum(sites, ({ host }) => host.used[resource]),
    wanted: sum(problem.task.guests, (vm) => shapeOf(vm.flavor)[resource]),
    capacity: sum(sites, (site) => capacityOf(problem, site, resource)),
  }));
}

function lackOfRoom(problem: Problem, totals: Totals[], emptied: Site[]): RoomShortfall | null {
  for (const total of totals) {
    const lost = sum(emptied, (site) => capacityOf(problem, site, total.resource));
    // Unlimited disk gives no number here, and so no shortfall.
    const capacity = total.capacity - lost;
    if (total.allocated + total.wanted > capacity) {
      return { kind: 'room', ...total, capacity, without: emptied.map(({ host }) => host.name) };
    }
  }
  return null;
}

/** A host that takes no VM, or is overfull, holds what it has. */
function capacityOf({ task }: Problem, { host }: Site, resource: Resource): number {
  const takesVms = !task.avoided.has(host) && host.spec.known !== 'name';
  return Math.max(host.used[resource], takesVms ? host.capacity[resource] : 0);
}
