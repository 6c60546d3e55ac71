import type { Vm } from '@/lib/model/vm';
import { activeFilters } from '@/lib/scheduler/policy';
import type { Filter } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { burdenOf } from '../mobility';
import type { Blocker, PlanOptions } from '../plan';
import type { Task } from '../task';
import { type Dimensions, take, type Vector } from './dimensions';
import { ANY_HOST } from './eligibility';
import type { Kind, Seat } from './kind';
import { Kinds } from './kinds';
import { groupAllows, Staying } from './staying';

/** A VM where the snapshot has it. */
export interface Resident {
  vm: Vm;
  seat: Seat;
  burden: number;
}

interface FixedResident extends Resident {
  why: Blocker['why'];
}

/** A host as the snapshot has it. */
export interface Site {
  index: number;
  host: HostState;
  isDrained: boolean;
  /** Whether it counts as an empty host once its movable VMs have left. */
  canBeFreed: boolean;
  capacity: Vector;
  /** Never less than is really free, even where a cloud reports pins that break the rules. */
  free: Vector;
  movable: Resident[];
  fixed: FixedResident[];
}

export interface Guest {
  vm: Vm;
  kind: Kind;
}

/**
 * A task with the policy compiled to numbers. It allows all that the scheduler allows and maybe
 * more, so what it rules out is proven, and what it allows must still be put to the scheduler.
 */
export interface Problem {
  state: ClusterState;
  task: Task;
  options: PlanOptions;
  filters: Filter[];
  dimensions: Dimensions;
  /** The hosts in scope. */
  sites: Site[];
  /** The kinds of the VMs that may move. */
  movers: Kind[];
  guests: Guest[];
  /** The VMs that can and must leave drained hosts. */
  displaced: Resident[];
  /** The kind whose slots are the prize. */
  target: Kind | null;
  /** The movers, the guests' kinds and the target. */
  arriving: Kind[];
  /** False where some seats were left out, so that nothing can be proven. */
  isComplete: boolean;
}

/** Group rules are compiled for the guests' groups, or for all. The rest are left to the scheduler. */
export function compile(
  state: ClusterState,
  task: Task,
  options: PlanOptions,
  groups: 'of-guests' | 'all' = 'of-guests',
): Problem {
  const filters = activeFilters(state.policy);
  const guestGroups = new Set(task.guests.map((vm) => vm.group));
  const kinds = new Kinds(
    state,
    filters,
    (host) => task.scope.has(host) && !task.drained.has(host),
    (group) => groups === 'all' || guestGroups.has(group),
  );
  const isNotAvoided = (host: HostState) => !task.avoided.has(host);
  const kindOf = new Map<Vm, Kind>();
  for (const host of task.scope) {
    for (const { vm } of host.holdings.values())
      kindOf.set(vm, kinds.of(vm, filters, isNotAvoided));
  }
  const consent = { leaveAlone: new Set(options.leaveAlone), allowCold: !!options.allowCold };
  const staying = new Staying(state, filters, consent, kindOf);
  const lasting = filters.filter((filter) => !filter.passing);
  // A slot on an avoided host is a slot all the same.
  const target = task.prize?.kind === 'slots' ? kinds.of(task.prize.like, lasting) : null;
  const guests = task.guests.map((vm) => {
    const allows = staying.isInFrozenGroup(vm) ? groupAllows(state, vm, filters) : ANY_HOST;
    return { vm, kind: kinds.of(vm, filters, (host) => isNotAvoided(host) && allows(host)) };
  });

  const { dimensions } = kinds;
  const sites = state.hosts.flatMap((host, index): Site[] => {
    if (!task.scope.has(host)) return [];
    const movable: Resident[] = [];
    const fixed: FixedResident[] = [];
    for (const { vm, placement } of host.holdings.values()) {
      const kind = kindOf.get(vm) ?? kinds.of(vm, filters, isNotAvoided);
      const resident = { vm, seat: kind.seatAt(host, placement), burden: burdenOf(vm) };
      const why = staying.why(vm, kind, index);
      if (why) fixed.push({ ...resident, why });
      else movable.push(resident);
    }
    const capacity = dimensions.capacity(host);
    const free = generousFree(capacity, dimensions.free(host), [...movable, ...fixed]);
    const canBeFreed = host.spec.status === 'enabled' && fixed.length === 0;
    return [
      {
        index,
        host,
        isDrained: task.drained.has(host),
        canBeFreed,
        capacity,
        free,
        movable,
        fixed,
      },
    ];
  });

  const movers = [...new Set(sites.flatMap((site) => site.movable.map(({ seat }) => seat.kind)))];
  const wanted = new Set(target ? [target] : guests.map(({ kind }) => kind));
  const arriving = [...wanted, ...movers];
  const isComplete = sites.every(({ host }) => arriving.every((kind) => kind.listsEverySeat(host)));
  return {
    state,
    task,
    options,
    filters,
    dimensions,
    sites,
    movers,
    guests,
    displaced: sites.flatMap((site) => (site.isDrained ? site.movable : [])),
    target,
    arriving,
    isComplete,
  };
}

function generousFree(capacity: Vector, free: Vector, residents: Resident[]): Vector {
  const declared = capacity.slice();
  for (const { seat } of residents) take(declared, seat.takes);
  return declared.map((amount, axis) => Math.max(amount, free[axis] ?? 0));
}

export function admits(site: Site, kind: Kind): boolean {
  return kind.eligible[site.index] === 1;
}
