import { describe, expect, it } from 'vitest';
import { range } from '@/lib/model/collections';
import { bruteForce } from '@/test/planner/brute-force';
import { checkedPlan, migrationsOf } from '@/test/planner/planning';
import { tinyPuzzle, troubledPuzzle } from '@/test/planner/tiny-clusters';

const KINDS = ['make-room', 'drain', 'defragment', 'consolidate'] as const;
const SEEDS = range(0, Number(process.env.PLANNER_PUZZLES ?? 40));

describe.each(KINDS)('%s on tiny clusters', (kind) => {
  it.each([
    ['we choose cells', false, tinyPuzzle],
    ['the cloud chooses cells', true, tinyPuzzle],
    ['hosts are off, avoided or partly known', false, troubledPuzzle],
    ['they are, and the cloud chooses cells', true, troubledPuzzle],
  ])(
    'matches brute force, and no bound is beaten, when %s',
    async (_, cloudChoosesCells, puzzleOf) => {
      let longest = 0;
      for (const seed of SEEDS) {
        const puzzle = puzzleOf(kind, seed);
        const { snapshot, goal, avoidHosts } = puzzle;
        const optimum = bruteForce(puzzle, cloudChoosesCells);
        const plan = await checkedPlan(snapshot, goal, {
          cloudChoosesCells,
          avoidHosts,
          workLimit: 400_000,
        });
        const note = `seed ${seed}`;
        if (!optimum) {
          expect.soft(['impossible', 'none-found'], note).toContain(plan.verdict);
          continue;
        }
        expect.soft(['optimal', 'feasible'], note).toContain(plan.verdict);
        expect
          .soft({ value: plan.value, migrations: migrationsOf(plan).length }, note)
          .toEqual(optimum);
        longest = Math.max(longest, optimum.migrations);
        const slack = (plan.bound ?? Number.NaN) - optimum.value;
        expect.soft('maxMigrations' in goal ? slack : -slack, note).toBeGreaterThanOrEqual(0);
      }
      expect(longest).toBeGreaterThan(1);
    },
  );
});
