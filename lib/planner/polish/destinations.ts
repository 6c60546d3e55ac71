import { requestFor } from '@/lib/scheduler/request';
import { rankHosts, settleOn } from '@/lib/scheduler/schedule';
import type { Board, Move, Place } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { admits } from '../problem/problem';
import type { Scoreboard } from '../scoreboard';
import { playMove, scriptedMove } from '../script';

/** How many of the policy's best hosts are tried for one move. */
const MOST_TRIES = 3;

/**
 * Solvers fill the tightest gaps, which piles the VMs of a drain on one host. This sends each where
 * the policy would place it instead, as far as the rest of the plan still works.
 */
export function followPolicy(board: Board, scoreboard: Scoreboard, budget: Budget): void {
  const { best } = scoreboard;
  if (!best || board.problem.task.drained.size === 0 || scoreboard.isIncumbentBest) return;
  const { moves } = best;
  const placesByHost = new Map(board.places.map((place) => [place.site.host, place]));

  function playAsPlanned(move: Move): boolean {
    budget.spend(WORK_PER_MOVE);
    const scripted = scriptedMove(move);
    return playMove(board, scripted) || playMove(board, { ...scripted, cells: null });
  }

  function playByPolicy(move: Move, leavesRoom: () => boolean): boolean {
    const { state } = board.problem;
    const resident = move.from.movable.find(({ vm }) => vm.id === move.resident.vm.id);
    if (!resident || budget.isOver()) return false;
    budget.spend(board.places.length);
    const { kind } = resident.seat;
    const request = requestFor(state, resident.vm);
    const moveTo = (place: Place) => {
      const { host } = place.site;
      const placement = settleOn(state, request, host);
      if (!placement) return false;
      const seat = kind.seatAt(host, placement);
      const tradesNoMore = () => (board.moves.at(-1)?.trades.length ?? 0) <= move.trades.length;
      return board.move(resident, move.from, place, seat) && tradesNoMore() && leavesRoom();
    };
    return rankHosts(state, request)
      .flatMap((host) => placesByHost.get(host) ?? [])
      .filter(({ site }) => admits(site, kind) && !site.isDrained)
      .slice(0, MOST_TRIES)
      .some((place) => board.attempt(() => moveTo(place)));
  }

  function tryAll(leavesRoomAfter: (index: number) => boolean): boolean {
    const play = (move: Move, index: number) =>
      playByPolicy(move, () => leavesRoomAfter(index)) || playAsPlanned(move);
    return board.trial(() => moves.every(play) && scoreboard.offer({ winsTie: true }));
  }

  // Looking ahead replays the rest of the plan for each move, and only a tight cluster needs it.
  if (tryAll(() => true)) return;
  tryAll((index) => board.trial(() => moves.slice(index + 1).every(playAsPlanned)));
}
