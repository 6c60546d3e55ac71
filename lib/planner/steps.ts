import { whyCold } from '@/lib/model/cold';
import { itemAt } from '@/lib/model/collections';
import type { Placement, Vm } from '@/lib/model/vm';
import { runningAt } from '@/lib/scheduler/schedule';
import type { Board, Place } from './board';
import type { Step, StepReason } from './plan';
import type { Seat } from './problem/kind';
import type { Problem } from './problem/problem';
import type { Solution } from './scoreboard';
import { withWaits } from './waits';

type Action = Omit<Step, 'reason' | 'waitsFor'>;

/** Replays a solution through the scheduler, and says of each step why and after what it runs. */
export function stepsOf(
  board: Board,
  { moves, bookings }: Pick<Solution, 'moves' | 'bookings'>,
  reasonOfMove?: (index: number) => StepReason,
): Step[] {
  const { problem } = board;
  const { state, task } = problem;

  function replay(vm: Vm, place: Place, seat: Seat): Placement {
    const placement = board.placement(vm, place.site, seat);
    if (!placement) throw new Error(`The planned step of ${vm.name} failed its replay.`);
    return placement;
  }

  return state.trial(() => {
    const actions: Action[] = [];
    for (const move of moves) {
      const vm = state.vm(move.resident.vm.id);
      const to = replay(vm, move.to, move.seat);
      const action: Action = { kind: 'migrate', vmId: vm.id, from: vm.placement, to };
      if (move.trades.length > 0) action.trades = move.trades;
      if (whyCold(vm)) action.cold = true;
      actions.push(action);
      state.put({ ...vm, placement: to });
    }
    // A task with a prize has guests only to keep room in reserve.
    for (const { guest, place, seat } of task.prize ? [] : bookings) {
      const to = replay(guest.vm, place, seat);
      state.put(runningAt(guest.vm, to));
      actions.push({ kind: 'start', vmId: guest.vm.id, from: null, to });
    }
    const explained = actions.map((action, index) => ({
      ...action,
      reason: reasonOfMove?.(index) ?? reasonFor(problem, action, actions.slice(index + 1)),
    }));
    return withWaits(problem, explained);
  });
}

/** The state must be the one after the last step. */
function reasonFor({ state, task }: Problem, { from }: Action, later: Action[]): StepReason {
  if (!from) return { kind: 'requested' };
  const { host } = from;
  const emptiesHosts = task.drained.size > 0 || task.prize?.kind === 'empty-hosts';
  const isEmptied = emptiesHosts && state.host(host).holdings.size === 0;
  if (isEmptied || task.drained.has(state.host(host))) return { kind: 'empties-host', host };

  const arrivals = later.filter(({ to }) => to.host === host);
  const heir = arrivals.find(({ to }) => sharesCell(from, to)) ?? arrivals[0];
  if (heir) return { kind: 'makes-room', forVmId: heir.vmId };
  if (task.prize) {
    const like = task.prize.kind === 'slots' ? task.prize.like : task.guests[0];
    if (like) return { kind: 'opens-slot', host, flavor: like.flavor.name };
  }
  // What is left is a move that a group rule asks for before another step.
  if (later.length === 0) return { kind: 'empties-host', host };
  return { kind: 'makes-room', forVmId: itemAt(later, 0).vmId };
}

function sharesCell(a: Placement, b: Placement): boolean {
  return a.cells.some(({ cell }) => b.cells.some((other) => other.cell === cell));
}
