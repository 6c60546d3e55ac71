import { describe, expect, it } from 'vitest';
import { generateCluster } from '@/bench/planner-clusters';
import { runningAt } from '@/lib/scheduler/schedule';
import { findViolations } from '@/lib/scheduler/violations';
import { cluster, flavor, host, policy, start, vm } from '@/test/builders';
import { carryOut, checkedPlan, movesOf } from '@/test/planner/planning';
import type { BalanceGoal } from '../plan';

const BALANCE: BalanceGoal = { kind: 'balance', maxMigrations: 100 };

/** Four equal VMs on a, and none on b. */
function lopsided(parts = {}, options = {}) {
  const state = cluster([host('a'), host('b')], parts);
  for (let started = 0; started < 4; started++) start(state, flavor(4, 8), { on: 'a', ...options });
  return state;
}

function sample(name: string, cpuPercent: number) {
  return { host: name, at: '2025-01-01T00:00:00.000Z', cpuPercent, memoryUsedMiB: 0 };
}

describe('balancing', () => {
  it('evens out allocation', async () => {
    const plan = await checkedPlan(lopsided(), BALANCE);
    expect(plan).toMatchObject({ verdict: 'optimal', valueBefore: 25, value: 0 });
    expect(plan.steps.map(({ reason }) => reason.kind)).toEqual(['evens-out', 'evens-out']);
  });

  it('keeps to the move limit', async () => {
    const plan = await checkedPlan(lopsided(), { ...BALANCE, maxMigrations: 1 });
    expect(plan).toMatchObject({ verdict: 'feasible', value: 12.5 });
  });

  it('evens out measured load where the policy weighs it', async () => {
    const parts = { policy: policy([], { weighers: { 'even-load': 1 } }) };
    const usage = [sample('a', 40), sample('b', 20)];
    const plan = await checkedPlan(lopsided({ ...parts, usage }), BALANCE);
    expect(plan).toMatchObject({ valueBefore: 10, value: 0, steps: [{ to: { host: 'b' } }] });
  });

  it('sends no load to a host whose own load is unknown', async () => {
    const state = lopsided({ usage: [sample('a', 70)] });
    expect((await checkedPlan(state, { ...BALANCE, measure: 'cpu-load' })).steps).toEqual([]);
  });

  it('evens out the number of VMs', async () => {
    const state = lopsided();
    start(state, flavor(8, 32), { on: 'b' });
    start(state, flavor(8, 1), { on: 'b' });
    const plan = await checkedPlan(state, { ...BALANCE, measure: 'vm-count' });
    expect(plan).toMatchObject({ value: 0, steps: [{ to: { host: 'b' } }] });
  });

  it('gives up no preference', async () => {
    const state = lopsided({}, { hostAffinity: { rule: 'should', hosts: ['a'] } });
    expect((await checkedPlan(state, BALANCE)).steps).toEqual([]);
  });

  it.each([false, true])('settles under the full rules (cloud chooses: %s)', async (cloud) => {
    const snapshot = generateCluster({ mix: 'full', hosts: 20, fullness: 0.6, seed: 2 });
    const options = { cloudChoosesCells: cloud, workLimit: Infinity };
    const plan = await checkedPlan(snapshot, BALANCE, options);
    expect(plan.value).toBeLessThan((plan.valueBefore ?? 0) / 2);
    const again = await checkedPlan(carryOut(snapshot, plan), BALANCE, options);
    expect(again).toMatchObject({ steps: [], valueBefore: plan.value });
  });
});

describe('repairing affinity', () => {
  function together(options = {}) {
    const groups = [{ name: 'db', policy: 'anti-affinity' }];
    const state = cluster([host('a'), host('b')], { groups });
    for (const gib of [2, 1]) {
      const member = vm(`db${gib}`, flavor(1, gib), { group: 'db', ...options });
      state.put(runningAt(member, { host: 'a', cells: [] }));
    }
    start(state, flavor(2, 3), { on: 'b', movable: false });
    return state;
  }

  it('parts two members by moving the lighter, even if the hosts end less even', async () => {
    const plan = await checkedPlan(together(), BALANCE);
    expect(movesOf(plan)).toEqual(['db1: a > b']);
    expect(plan.steps[0]?.reason).toEqual({ kind: 'repairs', rule: 'anti-affinity' });
    expect(findViolations(carryOut(together().toSnapshot(), plan))).toEqual([]);
  });

  it('names the members that may not move', async () => {
    const plan = await checkedPlan(together({ movable: false }), BALANCE);
    expect(plan.blockers.map(({ vmId, why }) => `${vmId} ${why}`).sort()).toEqual([
      'db1 do-not-move',
      'db2 do-not-move',
    ]);
  });
});
