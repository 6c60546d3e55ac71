import { groupBy } from '@/lib/model/collections';
import { type Claim, isOnItsWay, type Vm } from '@/lib/model/vm';
import { activeFilters } from '@/lib/scheduler/policy';
import type { Filter } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { burdenOf, consentOf } from '../mobility';
import type { Blocker, PlanOptions } from '../plan';
import type { Task } from '../task';
import { type Dimensions, take, type Vector } from './dimensions';
import type { Kind, Seat } from './kind';
import { Kinds } from './kinds';
import { groupAllows, Staying } from './staying';

/** A VM on its host. */
export interface Resident {
  vm: Vm;
  seat: Seat;
  burden: number;
}

interface FixedResident extends Resident {
  why: Blocker['why'];
}

/** A host as the snapshot has it, once the migrations in flight have ended. */
export interface CompiledHost {
  /** In the cluster's list of hosts. */
  index: number;
  state: HostState;
  isDrained: boolean;
  /** Whether it counts as an empty host once its movable VMs have left. */
  canBeFreed: boolean;
  capacity: Vector;
  /** Never less than is really free, even where a cloud reports pins that break the rules. */
  free: Vector;
  movable: Resident[];
  fixed: FixedResident[];
  /** The VMs that are migrating off it. No step may count on their room. */
  leaving: Vm[];
  /** In a relaxation: the movable VMs that take nothing there, and so are not listed. */
  weightlessVms: number;
}

/** A VM on no host, which must have room after the last move. */
export interface Pending {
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
  cloudChoosesCells: boolean;
  filters: Filter[];
  dimensions: Dimensions;
  /** The hosts in scope. */
  hosts: CompiledHost[];
  /** The kinds of the VMs that may move. */
  movers: Kind[];
  pending: Pending[];
  /** The VMs that can and must leave drained hosts. */
  displaced: Resident[];
  /** The kind whose slots are the objective. */
  slotKind: Kind | null;
  /** The movers, the pending VMs' kinds and the slots' kind. */
  arriving: Kind[];
  /** False where some seats were left out, so that nothing can be proven. */
  isComplete: boolean;
}

/** Group rules are compiled for the pending VMs' groups, or for all. The scheduler judges the rest. */
type CompiledGroups = 'of-pending' | 'all';

export function compile(
  state: ClusterState,
  task: Task,
  options: PlanOptions,
  groups: CompiledGroups = 'of-pending',
): Problem {
  const inFlight = migrationsInFlight(state);
  return state.trial(() => {
    // Each keeps its claim, which marks it as busy.
    for (const vm of inFlight) state.put({ ...vm, placement: vm.claim });
    return compileAtRest(state, task, options, groups, inFlight);
  });
}

function migrationsInFlight(state: ClusterState): Vm[] {
  const inFlight: Vm[] = [];
  for (const vm of state.vms.values()) {
    const source = isOnItsWay(vm) && state.heldPlacement(vm);
    if (source && source.host !== vm.claim?.host) inFlight.push(vm);
  }
  return inFlight;
}

function compileAtRest(
  state: ClusterState,
  task: Task,
  options: PlanOptions,
  groups: CompiledGroups,
  inFlight: Vm[],
): Problem {
  const filters = activeFilters(state.policy);
  const pendingGroups = new Set(task.pending.map((vm) => vm.group));
  const takesVms = (host: HostState) => task.scope.has(host) && !task.drained.has(host);
  const kinds = new Kinds(
    state,
    filters,
    (host) => takesVms(host) && !task.avoided.has(host),
    (group) => groups === 'all' || pendingGroups.has(group),
  );
  const kindOf = new Map<Vm, Kind>();
  const otherSizes = new Map<Claim, Kind>();
  for (const host of task.scope) {
    for (const { vm, sized, placement } of host.holdings.values()) {
      kindOf.set(vm, kinds.of(vm));
      if (placement.flavor) otherSizes.set(placement, kinds.of(sized));
    }
  }

  const staying = new Staying(state, filters, consentOf(options), kindOf);
  // A slot on an avoided host is a slot all the same.
  const slotKind =
    task.objective?.kind === 'slots' ? kinds.ofSlots(task.objective.like, takesVms) : null;
  const pending = task.pending.map((vm) => {
    const allows = staying.isInFrozenGroup(vm) ? groupAllows(state, vm, filters) : undefined;
    return { vm, kind: kinds.of(vm, allows) };
  });

  const { dimensions } = kinds;
  const leavingByHost = groupBy(inFlight, (vm) => vm.placement?.host);
  function compileHost(host: HostState, index: number): CompiledHost {
    const movable: Resident[] = [];
    const fixed: FixedResident[] = [];
    for (const { vm, placement } of host.holdings.values()) {
      const kind = otherSizes.get(placement) ?? kindOf.get(vm) ?? kinds.of(vm);
      const resident = { vm, seat: kind.seatAt(host, placement), burden: burdenOf(vm) };
      const why = staying.why(vm, kind, index);
      if (why) fixed.push({ ...resident, why });
      else movable.push(resident);
    }
    const capacity = dimensions.capacity(host);
    return {
      index,
      state: host,
      isDrained: task.drained.has(host),
      canBeFreed: host.spec.status === 'enabled' && fixed.length === 0 && !host.spec.holds?.length,
      capacity,
      free: generousFree(capacity, dimensions.free(host), [...movable, ...fixed]),
      movable,
      fixed,
      leaving: leavingByHost.get(host.name) ?? [],
      weightlessVms: 0,
    };
  }
  const hosts = state.hosts.flatMap((host, index) =>
    task.scope.has(host) ? compileHost(host, index) : [],
  );

  const movers = kindsOn(hosts);
  const wanted = new Set(slotKind ? [slotKind] : pending.map(({ kind }) => kind));
  const arriving = [...wanted, ...movers];
  const oneOfEachSize = [
    ...new Map(hosts.map(({ state }) => [state.cells.length, state])).values(),
  ];
  return {
    state,
    task,
    options,
    cloudChoosesCells: options.cloudChoosesCells ?? state.platform.choosesCells,
    filters,
    dimensions,
    hosts,
    movers,
    pending,
    displaced: displacedFrom(hosts),
    slotKind,
    arriving,
    isComplete: oneOfEachSize.every((host) => arriving.every((kind) => kind.listsEverySeat(host))),
  };
}

/** How many VMs can leave a host. */
export function vmsOn({ movable, weightlessVms }: CompiledHost): number {
  return movable.length + weightlessVms;
}

export function kindsOn(hosts: CompiledHost[]): Kind[] {
  const kinds = new Set<Kind>();
  for (const { movable } of hosts) {
    for (const { seat } of movable) kinds.add(seat.kind);
  }
  return [...kinds];
}

export function displacedFrom(hosts: CompiledHost[]): Resident[] {
  return hosts.flatMap((host) => (host.isDrained ? host.movable : []));
}

function generousFree(capacity: Vector, free: Vector, residents: Resident[]): Vector {
  const declared = capacity.slice();
  for (const { seat } of residents) take(declared, seat.takes);
  return declared.map((amount, axis) => Math.max(amount, free[axis] ?? 0));
}

export function admits({ index }: Pick<CompiledHost, 'index'>, kind: Kind): boolean {
  return kind.eligible[index] === 1;
}
