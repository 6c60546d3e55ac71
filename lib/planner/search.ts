import { seededRandom } from '@/lib/model/random';
import type { Board } from './board';
import type { Budget } from './budget';
import { searchExactly } from './exact/exact';
import { type GreedyStyle, playGreedily } from './greedy/greedy';
import { loadHighs } from './patterns/highs';
import { PatternSearch, suitsPatterns } from './patterns/patterns';
import { polish } from './polish';
import type { Scoreboard } from './scoreboard';
import { addSimpleBounds } from './simple-bounds';

/** The exact search runs where either the cluster or the plan is this small. */
const MOST_HOSTS_FOR_EXACT = 40;
const MOST_MOVES_FOR_EXACT = 5;
/** How many attempts in a row may bring nothing, before the exact search and after it. */
const SHORT_PATIENCE = 2;
const LONG_PATIENCE = 40;
const GREEDY_RESTARTS = 12;
const CHAIN_DEPTH = 2;
const WORK_ON_CHAINS = 50_000;
const WORK_ON_SHORT_PROOF = 1_000_000;
const WORK_ON_MEMORY = 300_000;
const WORK_ON_POLISH = 30_000;

/** Runs the solvers, cheapest first, until nothing is left to find or the budget is spent. */
export async function search(board: Board, scoreboard: Scoreboard, whole: Budget): Promise<void> {
  const { problem } = board;
  const random = seededRandom(problem.options.seed);
  // The rest is for the polish and the replay.
  const budget = whole.portion(0.95);
  const isOpen = () => !scoreboard.isSettled && !budget.isOver();
  const isWorthMore = () => isOpen() && !scoreboard.isOptimal;
  function tryGreedy(style: GreedyStyle, portion: Budget): void {
    board.trial(() => {
      playGreedily(board, portion, style);
      scoreboard.offer();
    });
  }

  scoreboard.offer();
  addSimpleBounds(problem, scoreboard);
  if (isOpen()) tryGreedy({ depth: 0 }, budget.portion(0.5));
  if (isOpen() && !problem.task.prize) {
    tryGreedy({ depth: CHAIN_DEPTH }, budget.portion(0.1, WORK_ON_CHAINS));
  }

  const patterns =
    isOpen() && suitsPatterns(problem)
      ? new PatternSearch(await loadHighs(), board, scoreboard, budget, random)
      : null;
  try {
    const isSmall = problem.sites.length <= MOST_HOSTS_FOR_EXACT;
    patterns?.findBound(budget.portion(isSmall ? 0.3 : 0.6));
    patterns?.improve(budget.portion(isSmall ? 0.4 : 1), SHORT_PATIENCE);
    const isShort = (scoreboard.complete?.moves.length ?? Infinity) <= MOST_MOVES_FOR_EXACT;
    if (isSmall ? isOpen() : isShort && isWorthMore()) {
      const share = scoreboard.isOptimal ? 0.02 : 0.5;
      searchExactly(
        board,
        scoreboard,
        budget.portion(share, isSmall ? Infinity : WORK_ON_SHORT_PROOF),
      );
    }
    patterns?.improve(budget, LONG_PATIENCE);
    if (!budget.isOver()) patterns?.economise(budget.portion(1, WORK_ON_MEMORY));
  } finally {
    patterns?.dispose();
  }

  // A drain that cannot finish is settled at once, and should still move all that it can.
  const isPartDrain = () => (scoreboard.best?.stranded ?? 0) > 0 && !budget.isOver();
  for (let round = 0; round < GREEDY_RESTARTS && (isWorthMore() || isPartDrain()); round++) {
    tryGreedy({ depth: CHAIN_DEPTH, random: round === 0 ? undefined : random }, budget);
  }
  polish(board, scoreboard, whole.portion(0.5, WORK_ON_POLISH));
}
