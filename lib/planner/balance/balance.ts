import { itemAt } from '@/lib/model/collections';
import type { Board, Move } from '../board';
import type { Budget } from '../budget';
import type { BalanceGoal, Plan, StepReason } from '../plan';
import { turningPoints } from '../prize/curve';
import { replayValid } from '../resume';
import { playMove, playMoves, scriptedMove } from '../script';
import { stepsOf } from '../steps';
import { leastSpread } from './bound';
import { descend } from './descent';
import { withoutDetours } from './detours';
import { gaugesFor, measureOf } from './gauges';
import { Levels } from './levels';
import { Breaches } from './repair';

/** Moves that work, with what they achieve. */
interface Draft {
  moves: Move[];
  /** The rule that each move mends, if any. */
  mends: (string | undefined)[];
  /** Before the first move, and after each. */
  spreads: number[];
  spread: number;
  breachesLeft: number;
}

/** Repairs broken affinity, then evens the hosts out. */
export function planBalance(board: Board, goal: BalanceGoal, budget: Budget): Plan {
  const { state, sites, options } = board.problem;
  const hosts = sites.map(({ host }) => host);
  const gauges = gaugesFor(goal.measure ?? measureOf(state.policy), hosts, options.demand);
  const levels = Levels.of(board.places, gauges);
  const breaches = new Breaches(board, budget.portion(0.3));
  const least = leastSpread(levels, board.places, goal.maxMigrations);
  const search = new BalanceSearch(board, levels, breaches, least);

  const drafts: Draft[] = [];
  const { resumeFrom } = options;
  if (resumeFrom) {
    const resumed = search.draftOf(board.movesOf(() => replayValid(board, resumeFrom)));
    drafts.push(resumed, search.improve(resumed, budget.portion(0.45)));
  }
  drafts.push(search.improve(search.draftOf([]), budget.portion(0.9)));
  // The sort is stable, so an earlier plan wins a tie.
  const best = itemAt(drafts.sort(bestFirst), 0);
  // A repair may move a VM from or to a host that takes no part, which the bound does not allow for.
  const bound = best.moves.every((move) => levels.covers(move)) ? least : 0;

  return {
    verdict: best.spread === bound ? 'optimal' : 'feasible',
    steps: stepsOf(board, { moves: best.moves, bookings: [] }, (index) => reasonOf(best, index)),
    value: best.spread,
    valueBefore: levels.spread,
    curve: turningPoints(best.spreads),
    bound,
    blockers: board.trial(() => {
      playMoves(board, best.moves);
      return breaches.blockers();
    }),
    unavailableHosts: [],
  };
}

class BalanceSearch {
  constructor(
    private readonly board: Board,
    private readonly levels: Levels,
    private readonly breaches: Breaches,
    private readonly bound: number,
  ) {}

  /** Goes on from a draft until that brings nothing, which is what planning again would find too. */
  improve(first: Draft, budget: Budget): Draft {
    const { board, levels, breaches, bound } = this;
    const report = (value: number) => board.problem.options.onProgress?.({ value, bound });
    let draft = first;
    while (!budget.isOver()) {
      const moves = board.movesOf(() => {
        playMoves(board, draft.moves);
        breaches.repair(budget.portion(0.5));
        descend(board, levels, budget.portion(0.9), report);
      });
      if (moves.length === draft.moves.length) break;
      const next = this.draftOf(withoutDetours(board, moves, budget));
      if (bestFirst(next, draft) >= 0) break;
      draft = next;
    }
    return draft;
  }

  /** Leaves off the last moves if they mend nothing and their gain rounds to nothing. */
  draftOf(moves: Move[]): Draft {
    const { board, breaches } = this;
    let { levels } = this;
    const spreads = [levels.spread];
    return board.trial(() => {
      const mends = moves.map((move) => {
        const rule = breaches.ruleBrokenBy(move.resident.vm, move.from);
        playMove(board, scriptedMove(move));
        levels = levels.after([move]);
        spreads.push(levels.spread);
        return rule;
      });
      const repaired = mends.findLastIndex((rule) => rule !== undefined) + 1;
      const spread = Math.min(...spreads.slice(repaired));
      const length = spreads.indexOf(spread, repaired);
      return {
        moves: moves.slice(0, length),
        mends,
        spreads: spreads.slice(0, length + 1),
        spread,
        breachesLeft: breaches.count(),
      };
    });
  }
}

function bestFirst(a: Draft, b: Draft): number {
  return a.breachesLeft - b.breachesLeft || a.spread - b.spread || a.moves.length - b.moves.length;
}

function reasonOf({ moves, mends, spreads }: Draft, index: number): StepReason {
  const rule = mends[index];
  if (rule) return { kind: 'repairs', rule };
  const { from } = itemAt(moves, index);
  const evensOut = itemAt(spreads, index + 1) < itemAt(spreads, index);
  const heir = evensOut ? undefined : moves.slice(index + 1).find(({ to }) => to === from);
  return heir ? { kind: 'makes-room', forVmId: heir.resident.vm.id } : { kind: 'evens-out' };
}
