import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { benchPlanOf, instanceOf, withCellOrder } from '@/bench/planner-instances';
import type { Plan } from '@/lib/planner/plan';
import { makePlan } from '@/lib/planner/planner';
import { carryOut, STILL_CLOCK } from '../planner/planning';

const BENCH = resolve(process.env.HEADROOM_SHARED_DIR ?? '../shared', 'planner-bench');
const FILES = readdirSync(join(BENCH, 'instances'));
const OPTIONS = { ...STILL_CLOCK, workLimit: 10_000_000 };
const folder = mkdtempSync(join(tmpdir(), 'headroom-plans-'));

afterAll(() => rmSync(folder, { recursive: true }));

function load(file: string) {
  return instanceOf(file, JSON.parse(readFileSync(join(BENCH, 'instances', file), 'utf8')));
}

/** What the benchmark's own checker says of a plan file. */
function check(file: string, planPath: string) {
  const paths = [join(BENCH, 'check.mjs'), join(BENCH, 'instances', file), planPath];
  return JSON.parse(spawnSync(process.execPath, paths, { encoding: 'utf8' }).stdout);
}

function verdicts(file: string, plan: Plan) {
  writeFileSync(join(folder, file), JSON.stringify(benchPlanOf(plan)));
  return { ours: check(file, join(folder, file)), best: check(file, join(BENCH, 'plans', file)) };
}

describe('planner-bench', () => {
  it.each(FILES)('%s: the best known result, proven', async (file) => {
    const { snapshot, goal } = load(file);
    const plan = await makePlan(snapshot, goal, OPTIONS);
    const { ours, best } = verdicts(file, plan);
    if (best.declaredImpossible) {
      expect(ours).toEqual(best);
      return;
    }
    expect(ours).toMatchObject({ valid: true, value: best.value });
    expect(plan).toMatchObject({ verdict: 'optimal', value: best.value, bound: best.value });
  });

  describe.each(['spread', 'pack'] as const)('when the cloud chooses cells by %s', (order) => {
    it.each(FILES.filter((file) => /^m0[1356]|^s0[1-8]/.test(file)))('%s', async (file) => {
      const { goal, ...instance } = load(file);
      const snapshot = withCellOrder(instance.snapshot, order);
      const options = { ...OPTIONS, workLimit: 2_000_000, cloudChoosesCells: true };
      const plan = await makePlan(snapshot, goal, options);
      carryOut(snapshot, plan, options);
      const { ours, best } = verdicts(file, plan);
      expect(ours).toMatchObject({ valid: true, value: plan.value });
      const share = best.sense === 'max' ? ours.gain / best.gain : best.value / ours.value;
      expect(share).toBeGreaterThanOrEqual(0.8);
    });
  });
});
