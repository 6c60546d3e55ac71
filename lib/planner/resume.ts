import type { Board } from './board';
import type { Budget } from './budget';
import { playGreedily } from './greedy/greedy';
import type { Step } from './plan';
import { bookReserve } from './prize/reserve';
import type { Scoreboard } from './scoreboard';
import { type Destination, playMove, playScript, playStart, scriptOf } from './script';

/** Offers what is still valid of the earlier plan, however little time there is, and then mends it. */
export function resume(board: Board, scoreboard: Scoreboard, budget: Budget): void {
  const { task, options } = board.problem;
  const steps = options.resumeFrom;
  if (!steps) return;
  const script = board.trial(() => {
    const values: (number | null)[] = [];
    const noteValue = () => values.push(task.prize ? scoreboard.tally.value() : null);
    noteValue();
    replayValid(board, steps, noteValue);
    const { moves, starts } = scriptOf(board);
    return { moves: task.prize ? moves.slice(0, firstBest(values)) : moves, starts };
  });
  board.trial(() => {
    playScript(board, script);
    if (task.prize) bookReserve(board, scoreboard.tally);
    scoreboard.offer();
    scoreboard.favourBest();
    playGreedily(board, budget, { depth: 0 });
    scoreboard.offer();
  });
}

/** Plays each step that the cluster and the task still allow, on its old cells if it can. */
export function replayValid(board: Board, steps: Step[], afterMove = () => {}): void {
  const { sites, task } = board.problem;
  const sitesByName = new Map(sites.map((site) => [site.host.name, site]));

  function destinationsOf({ vmId, to }: Step): Destination[] {
    const site = sitesByName.get(to.host);
    if (!site) return [];
    const cells = to.cells.map(({ cell }) => site.host.cells.findIndex(({ id }) => id === cell));
    // Equal guest cells have one seat for all their orders, which lists them in ascending order.
    const choices = [cells, cells.toSorted((a, b) => a - b), null];
    return choices.map((choice) => ({ vmId, to: site, cells: choice }));
  }

  for (const step of steps) {
    const from = step.from && sitesByName.get(step.from.host);
    if (!step.from) destinationsOf(step).some((start) => playStart(board, start));
    if (!from || board.moves.length >= task.moveLimit) continue;
    if (destinationsOf(step).some((move) => playMove(board, { ...move, from }))) afterMove();
  }
}

/** The fewest moves that give the highest value. */
function firstBest(values: (number | null)[]): number {
  const scores = values.map((value) => value ?? -1);
  return scores.indexOf(Math.max(...scores));
}
