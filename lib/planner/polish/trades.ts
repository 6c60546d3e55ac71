import { itemAt } from '@/lib/model/collections';
import type { Board } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { preparePreferences } from '../preferences';
import { hasRoom } from '../problem/dimensions';
import { admits, type Site } from '../problem/problem';
import type { Scoreboard, Solution } from '../scoreboard';
import { playMoves, type ScriptedMove, scriptOf } from '../script';
import { tryVariant } from './polish';

/** How many of each sort of variant are tried for one move. */
const MOST_TRIES = 6;

/** Looks for an equally good plan without each move that goes against a preference. */
export function honourPreferences(board: Board, scoreboard: Scoreboard, budget: Budget): void {
  for (let index = 0; index < (scoreboard.best?.moves.length ?? 0) && !budget.isOver(); index++) {
    const { best } = scoreboard;
    if (!best || itemAt(best.moves, index).trades.length === 0) continue;
    budget.spend(WORK_PER_MOVE * best.moves.length + board.places.length);
    const { starts } = scriptOf(best);
    variantsOf(board, best, index).some((moves) =>
      tryVariant(board, scoreboard, { moves, starts }, budget),
    );
  }
}

/** The VM goes elsewhere, or exchanges destinations with its like, or another leaves in its place. */
function variantsOf(board: Board, best: Solution, index: number): ScriptedMove[][] {
  const { moves } = scriptOf(best);
  const move = itemAt(moves, index);
  const { resident, from } = itemAt(best.moves, index);
  const { kind } = resident.seat;
  const welcoming = welcomingSites(board, best, index);

  const { roomy, neighbours } = board.trial(() => {
    playMoves(board, best.moves);
    const open = board.places.filter(
      ({ site, free }) =>
        welcoming.has(site) && kind.seatsOn(site.host).some(({ needs }) => hasRoom(free, needs)),
    );
    // An empty host is the last resort, since it may be the prize.
    const roomy = open.sort((a, b) => b.movable.length - a.movable.length);
    return { roomy, neighbours: from.movable };
  });

  const diverted = roomy
    .slice(0, MOST_TRIES)
    .map(({ site }) => moves.with(index, { ...move, to: site, cells: null }));
  const exchanged = [...best.moves.entries()]
    .filter(([, other]) => other.seat.kind === kind && welcoming.has(other.to.site))
    .slice(0, MOST_TRIES)
    .map(([at]) => {
      const other = itemAt(moves, at);
      return moves
        .with(index, { ...other, to: move.to, cells: move.cells })
        .with(at, { ...move, to: other.to, cells: other.cells });
    });
  const replaced = neighbours
    .toSorted((a, b) => Math.abs(a.burden - resident.burden) - Math.abs(b.burden - resident.burden))
    .slice(0, MOST_TRIES)
    .map(({ vm }) => moves.with(index, { ...move, vmId: vm.id, cells: null }));
  return [...diverted, ...exchanged, ...replaced];
}

/** The hosts that the VM of a move could go to instead, and give up nothing. */
function welcomingSites(board: Board, { moves }: Solution, index: number): Set<Site> {
  const { state, sites } = board.problem;
  const { resident, from, seat } = itemAt(moves, index);
  return board.trial(() => {
    playMoves(board, moves.slice(0, index));
    const tradesOn = preparePreferences(state, resident.vm);
    const others = sites.filter((site) => site !== from.site && admits(site, seat.kind));
    return new Set(others.filter(({ host }) => tradesOn(host).length === 0));
  });
}
