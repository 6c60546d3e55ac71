import { type Random, seededRandom } from '@/lib/model/random';
import type { Board } from './board';
import { type Budget, WORK_PER_MOVE } from './budget';
import { searchExactly } from './exact/exact';
import { bookByPolicy, type GreedyStyle, playGreedily } from './greedy/greedy';
import { loadHighs } from './patterns/highs';
import { PatternSearch, suitsPatterns } from './patterns/patterns';
import { followPolicy } from './polish/destinations';
import { polish } from './polish/polish';
import { honourPreferences } from './polish/trades';
import { bookReserve } from './prize/reserve';
import type { Problem } from './problem/problem';
import { resume } from './resume';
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
/** Enough for greedy moves to settle a small task. A large one is solved sooner by prices. */
const WORK_ON_FIRST_PLAN = 10_000;
const MOST_HOSTS_FOR_GREEDY = 100;
const WORK_ON_SHORT_PROOF = 1_000_000;
const WORK_ON_MEMORY = 300_000;
const WORK_ON_PREFERENCES = 500_000;
const WORK_ON_POLISH = 30_000;
const WORK_ON_DESTINATIONS = 500_000;

/** Runs the solvers, cheapest first, until nothing is left to find or the budget is spent. */
export async function search(board: Board, scoreboard: Scoreboard, whole: Budget): Promise<void> {
  // The rest is for the polish and the replay.
  const stages = new Stages(board, scoreboard, whole.portion(0.95));
  resume(board, scoreboard, whole.portion(0.2));
  stages.findFirstPlan();
  if (stages.isOpen) await stages.optimise();
  stages.retryGreedily();
  honourPreferences(board, scoreboard, whole.portion(0.5, WORK_ON_PREFERENCES));
  polish(board, scoreboard, whole.portion(0.5, WORK_ON_POLISH));
  followPolicy(board, scoreboard, whole.portion(0.5, WORK_ON_DESTINATIONS));
}

/** On a large cluster, greedy moves are tried first only where a few of them could settle the task. */
function firstGreedyDepths({ sites, guests, displaced, task }: Problem): number[] {
  if (sites.length <= MOST_HOSTS_FOR_GREEDY) return task.prize ? [0] : [0, CHAIN_DEPTH];
  if (task.prize || guests.length > 1 || displaced.length * WORK_PER_MOVE > WORK_ON_FIRST_PLAN)
    return [];
  return displaced.length > 0 ? [0] : [0, CHAIN_DEPTH];
}

class Stages {
  private readonly random: Random;
  private readonly isSmall: boolean;

  constructor(
    private readonly board: Board,
    private readonly scoreboard: Scoreboard,
    private readonly budget: Budget,
  ) {
    this.random = seededRandom(board.problem.options.seed);
    this.isSmall = board.problem.sites.length <= MOST_HOSTS_FOR_EXACT;
  }

  get isOpen(): boolean {
    return !this.scoreboard.isSettled && !this.budget.isOver();
  }

  findFirstPlan(): void {
    const { board, scoreboard, budget } = this;
    board.trial(() => {
      if (board.problem.task.prize) bookReserve(board, scoreboard.tally);
      else bookByPolicy(board, budget.portion(0.2));
      scoreboard.offer();
    });
    addSimpleBounds(board.problem, scoreboard);
    for (const depth of firstGreedyDepths(board.problem)) {
      if (this.isOpen) this.tryGreedy({ depth }, budget.portion(0.5, WORK_ON_FIRST_PLAN));
    }
  }

  async optimise(): Promise<void> {
    const { board, scoreboard, budget, random, isSmall } = this;
    if (!suitsPatterns(board.problem)) {
      this.tryExact();
      return;
    }
    const firstHalf = budget.portion(0.5);
    const patterns = new PatternSearch(await loadHighs(), board, scoreboard, budget, random);
    try {
      patterns.findBound(budget.portion(isSmall ? 0.3 : 0.5));
      patterns.improve(budget.portion(0.6), SHORT_PATIENCE);
      // Whatever prices come to, the plan should not be worse than direct moves.
      if (this.isOpen && !scoreboard.isOptimal) this.tryGreedy({ depth: 0 }, budget.portion(0.8));
      this.tryExact();
      patterns.improve(budget, LONG_PATIENCE);
      // Ordering a plan cannot be cut short, so it is begun only with time to spare.
      if (firstHalf.isOver() || scoreboard.isIncumbentBest) return;
      patterns.economise(budget.portion(0.5, WORK_ON_MEMORY));
    } finally {
      patterns.dispose();
    }
  }

  /** For rules that prices cannot see, and for a drain that cannot finish but should move what it can. */
  retryGreedily(): void {
    const { scoreboard, budget } = this;
    for (let round = 0; round < GREEDY_RESTARTS && !budget.isOver(); round++) {
      const isPartDrain = (scoreboard.best?.stranded ?? 0) > 0;
      if (scoreboard.isOptimal || (scoreboard.isImpossible && !isPartDrain)) return;
      const random = round > CHAIN_DEPTH ? this.random : undefined;
      this.tryGreedy({ depth: Math.min(round, CHAIN_DEPTH), random }, budget);
    }
  }

  private tryGreedy(style: GreedyStyle, budget: Budget): void {
    this.board.trial(() => {
      playGreedily(this.board, budget, style);
      this.scoreboard.offer();
    });
  }

  private tryExact(): void {
    const { board, scoreboard, budget } = this;
    if (!this.isOpen) return;
    const isShort = (scoreboard.complete?.moves.length ?? Infinity) <= MOST_MOVES_FOR_EXACT;
    if (this.isSmall) {
      searchExactly(board, scoreboard, budget.portion(scoreboard.isOptimal ? 0.02 : 0.5));
    } else if (isShort && !scoreboard.isOptimal) {
      searchExactly(board, scoreboard, budget.portion(0.5, WORK_ON_SHORT_PROOF));
    }
  }
}
