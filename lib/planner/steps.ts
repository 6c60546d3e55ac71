import { cached, groupBy, itemAt } from '@/lib/model/collections';
import { requirementsOf } from '@/lib/model/requirements';
import type { Placement, Vm } from '@/lib/model/vm';
import { whyCold } from '@/lib/scheduler/cold';
import { requestFor } from '@/lib/scheduler/request';
import { placeOn, runningAt } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { uncheckedOf } from '@/lib/scheduler/unmodelled';
import type { Objective } from './objectives/objective';
import type { Action, Step, StepReason } from './plan';
import { amountOn, giveBack, take, type Vector } from './problem/dimensions';
import type { Seat } from './problem/kind';
import type { Problem } from './problem/problem';
import type { Draft } from './search/draft';
import type { DraftHost } from './search/draft-host';
import type { Solution } from './search/incumbent';

/** Replays a solution through the scheduler, and says of each step why and after what it runs. */
export function stepsOf(draft: Draft, objective: Objective, solution: Solution): Step[] {
  const { problem } = draft;
  const { state, task, cloudChoosesCells } = problem;
  const ownReasons = objective.reasonsFor?.(solution.moves) ?? [];

  function replay(vm: Vm, { state: host }: DraftHost, seat: Seat): Placement {
    const cellIds = seat.cells.map((cell) => itemAt(host.cells, cell).id);
    const request = requestFor(state, vm);
    const placement = placeOn(state, request, host, cloudChoosesCells ? undefined : cellIds);
    if (!placement) throw new Error(`The planned step of ${vm.name} failed its replay.`);
    return placement;
  }

  return state.trial(() => {
    const actions: Action[] = [];
    const transfers: Transfer[] = [];
    for (const { resident, moved, from, to, trades } of solution.moves) {
      const vm = state.vm(resident.vm.id);
      const placement = replay(vm, to, moved.seat);
      const action = migrationOf(state, vm, placement);
      if (trades.length > 0) action.trades = trades;
      actions.push(action);
      transfers.push({ vm, from: { host: from, seat: resident.seat }, to, seat: moved.seat });
      state.put({ ...vm, placement });
    }
    for (const { pending, host, seat } of task.startsPending ? solution.reservations : []) {
      const { vm, kind } = pending;
      const placement = replay(vm, host, seat);
      state.put(runningAt(vm, placement));
      actions.push({ kind: 'start', vmId: vm.id, from: null, to: placement });
      transfers.push({ vm, from: null, to: host, seat: kind.seatAt(host.state, placement) });
    }

    const waits = waitsOf(problem, transfers);
    const arrivalsByHost = groupBy(actions.entries(), ([, { to }]) => to.host);
    return actions.map((action, index) => {
      const arrivals = arrivalsByHost.get(action.from?.host ?? '') ?? [];
      const heirs = arrivals.filter(([at]) => at > index);
      const needy = heirs.filter(([at]) => itemAt(waits, at).includes(index));
      const later = (needy.length > 0 ? needy : heirs).map(([, heir]) => heir);
      const reason = ownReasons[index] ?? reasonFor(problem, action, later, actions[index + 1]);
      return { ...action, reason, waitsFor: itemAt(waits, index) };
    });
  });
}

/** The state must have the VM where it is before the move. */
export function migrationOf(state: ClusterState, vm: Vm, to: Placement): Action {
  const move: Action = { kind: 'migrate', vmId: vm.id, from: vm.placement, to };
  if (whyCold(state, vm)) move.cold = true;
  if (move.cold && vm.state === 'running') move.restarts = true;
  const unchecked = uncheckedOf(state, requestFor(state, vm), state.host(to.host));
  if (unchecked.length > 0) move.unchecked = unchecked;
  return move;
}

/** The state must be the one after the last step. `heirs` arrive later on the host that the VM leaves. */
function reasonFor(
  { state, task }: Problem,
  { from }: Action,
  heirs: Action[],
  next: Action | undefined,
): StepReason {
  if (!from) return { kind: 'requested' };
  const { host } = from;
  const { objective } = task;
  const emptiesHosts = task.drained.size > 0 || objective?.kind === 'empty-hosts';
  const isEmptied = emptiesHosts && state.host(host).holdings.size === 0;
  if (isEmptied || task.drained.has(state.host(host))) return { kind: 'empties-host', host };

  const heir = heirs.find(({ to }) => sharesCell(from, to)) ?? heirs[0];
  if (heir) return { kind: 'makes-room', forVmId: heir.vmId };
  if (objective?.kind === 'spread') return { kind: 'evens-out' };
  const like =
    objective?.kind === 'slots' ? objective.like : !task.startsPending && task.pending[0];
  if (like) return { kind: 'opens-slot', host, flavor: like.flavor.name };
  // What is left is a move that a group rule asks for before another step.
  return next && !objective
    ? { kind: 'makes-room', forVmId: next.vmId }
    : { kind: 'empties-host', host };
}

function sharesCell(a: Placement, b: Placement): boolean {
  return a.cells.some(({ cell }) => b.cells.some((other) => other.cell === cell));
}

/** A step in the compiled terms. */
interface Transfer {
  vm: Vm;
  /** Null for a start. */
  from: { host: DraftHost; seat: Seat } | null;
  to: DraftHost;
  seat: Seat;
}

/** A VM that comes to a host, or leaves it. */
interface Passage {
  index: number;
  vm: Vm;
  seat: Seat;
}

/**
 * For each step, the earlier steps that it needs. Any order that respects these is valid, and
 * gives each VM the same cells. The draft's hosts must be as they were before the first step.
 */
function waitsOf(problem: Problem, transfers: Transfer[]): number[][] {
  if (problem.filters.some(({ kind }) => kind === 'opaque')) {
    return transfers.map((_, index) => (index === 0 ? [] : [index - 1]));
  }
  const ordered = new Set(transfers.filter((each) => isSwayed(problem, each)).map(({ to }) => to));
  const trafficByHost = new Map<DraftHost, Traffic>();
  function trafficOn(host: DraftHost): Traffic {
    const traffic = cached(trafficByHost, host, () => new Traffic(host.free, ordered.has(host)));
    return traffic;
  }

  const lastInQueue = new Map<string, number>();
  return transfers.map(({ vm, from, to, seat }, index) => {
    const rule = groupRuleOf(problem, vm);
    const queue = rule === 'anywhere' ? `group ${vm.group}` : `vm ${vm.id}`;
    const waits = [
      lastInQueue.get(queue) ?? [],
      trafficOn(to).arrive({ index, vm, seat }, rule === 'on-host' ? vm.group : null),
      from ? trafficOn(from.host).depart({ index, vm, seat: from.seat }) : [],
    ];
    lastInQueue.set(queue, index);
    return [...new Set(waits.flat())].sort((a, b) => a - b);
  });
}

/** The steps so far on one host. */
class Traffic {
  /** What is free once every arrival so far has come, and only the `awaited` have left. */
  private readonly room: Vector;
  /** By axis: the arrivals so far that are refused if it is short. */
  private readonly needers = new Map<number, number[]>();
  private readonly awaited: number[] = [];
  private readonly departures: Passage[] = [];
  /** Where the order of NUMA guests matters: the last to arrive, and those that have left since. */
  private lastNumaArrival: number[] = [];
  private numaDepartures: number[] = [];

  constructor(
    free: Vector,
    private readonly keepsNumaOrder: boolean,
  ) {
    this.room = free.slice();
  }

  /** An arrival may overtake earlier ones, so it waits until there is room for them too. */
  arrive({ index, vm, seat }: Passage, group: string | null): number[] {
    take(this.room, seat.takes);
    for (const { axis } of seat.needs) this.needers.set(axis, [...this.needersOf(axis), index]);
    for (const departure of this.departures) {
      const helps = (axis: number) =>
        (this.room[axis] ?? 0) < 0 && amountOn(departure.seat.takes, axis) > 0;
      if (this.awaited.includes(departure.index) || ![...this.needers.keys()].some(helps)) continue;
      giveBack(this.room, departure.seat.takes);
      this.awaited.push(departure.index);
    }
    const members = this.departures.filter(({ vm }) => group !== null && vm.group === group);
    // A floating guest may overcommit the memory of a node, which a pinned one must find free.
    const crowdedOut = seat.takes
      .flatMap(({ axis }) => ((this.room[axis] ?? 0) < 0 ? this.needersOf(axis) : []))
      .filter((earlier) => earlier !== index);
    const waits = [...this.awaited, ...members.map((member) => member.index), ...crowdedOut];
    if (!this.keepsNumaOrder || !touchesNodes(vm, seat)) return waits;

    waits.push(...this.lastNumaArrival, ...this.numaDepartures);
    this.lastNumaArrival = [index];
    this.numaDepartures = [];
    return waits;
  }

  depart(departure: Passage): number[] {
    this.departures.push(departure);
    if (!this.keepsNumaOrder || !touchesNodes(departure.vm, departure.seat)) return [];
    this.numaDepartures.push(departure.index);
    return this.lastNumaArrival;
  }

  private needersOf(axis: number): number[] {
    return this.needers.get(axis) ?? [];
  }
}

function touchesNodes(vm: Vm, seat: Seat): boolean {
  const { groups, pciAliases, pciRequests } = requirementsOf(vm);
  return seat.cells.length + groups.size + pciAliases.length + pciRequests.length > 0;
}

/** Whether the cells, threads, pages or devices that a VM gets depend on the NUMA guests that it finds. */
function isSwayed({ cloudChoosesCells, slotKind }: Problem, { vm, to, seat }: Transfer): boolean {
  if (to.state.devices && touchesNodes(vm, seat)) return true;
  if (seat.cells.length === 0) return false;
  if (cloudChoosesCells && to.state.cells.length > 1) return true;
  return [vm, slotKind?.sample].some((each) => {
    const shape = each && requirementsOf(each);
    return shape?.threadPolicy === 'require' || ['any', 'large'].includes(`${shape?.pageRequest}`);
  });
}

/** Which members a VM's group rule looks at: those on the VM's next host, or all. Null if it has none. */
function groupRuleOf({ state, filters }: Problem, vm: Vm): 'on-host' | 'anywhere' | null {
  if (vm.group === null) return null;
  const request = requestFor(state, state.vm(vm.id));
  const rules = filters.filter((filter) => filter.kind === 'group');
  if (rules.some((filter) => filter.amounts?.(request, state).length)) return 'on-host';
  return rules.some((filter) => filter.prepare(request, state)) ? 'anywhere' : null;
}
