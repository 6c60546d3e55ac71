import { describe, expect, it } from 'vitest';
import { generateCluster } from '@/bench/planner-clusters';
import { range } from '@/lib/model/collections';
import { requestFor } from '@/lib/scheduler/request';
import { placeOn, runningAt } from '@/lib/scheduler/schedule';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { findViolations } from '@/lib/scheduler/violations';
import { cluster, flavor, host, policy, start, vm } from '@/test/builders';
import { carryOut, checkedPlan, movesOf, STILL_CLOCK } from '@/test/planner/planning';
import { tinyPuzzle, troubledPuzzle } from '@/test/planner/tiny-clusters';
import type { BalanceGoal } from '../plan';
import { makePlan } from '../planner';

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

/** The cluster after each single move between hosts that take part. */
function afterEachMove(snapshot) {
  const state = new ClusterState(snapshot);
  const hosts = state.hosts.filter(
    ({ spec }) => spec.status === 'enabled' && spec.known !== 'name',
  );
  return snapshot.vms.flatMap((each, index) => {
    if (!each.movable || each.cloudState) return [];
    if (!hosts.some(({ name }) => name === each.placement?.host)) return [];
    return hosts
      .flatMap((to) => placeOn(state, requestFor(state, each), to) ?? [])
      .map((placement) => ({ ...snapshot, vms: snapshot.vms.with(index, { ...each, placement }) }));
  });
}

describe('balancing', () => {
  it('evens out allocation', async () => {
    const plan = await checkedPlan(lopsided(), BALANCE);
    expect(plan).toMatchObject({ verdict: 'optimal', valueBefore: 25, value: 0 });
    expect(plan.steps.map(({ reason }) => reason.kind)).toEqual(['evens-out', 'evens-out']);
  });

  it('keeps to the move limit', async () => {
    const plan = await checkedPlan(lopsided(), { ...BALANCE, maxMigrations: 1 });
    expect(plan).toMatchObject({ verdict: 'optimal', value: 12.5, bound: 12.5 });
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

  describe('by predicted demand', () => {
    const planBy = (state, percents) =>
      makePlan(
        state.toSnapshot(),
        { ...BALANCE, measure: 'demand' },
        { demand: new Map(Object.entries(percents)), timeLimitMs: 1000, seed: 1, now: Date.now },
      );

    it('moves the one busy VM, where allocation would move any two', async () => {
      const plan = await planBy(lopsided(), { 'vm-0': 10, 'vm-1': 10, 'vm-2': 30, 'vm-3': 10 });
      expect(plan).toMatchObject({ valueBefore: 15, value: 0, steps: [{ vmId: 'vm-2' }] });
    });

    it('takes a VM with no data for an average one, and leaves out a host with none', async () => {
      expect(await planBy(lopsided(), { 'vm-0': 20 })).toMatchObject({ valueBefore: 20, value: 0 });
      const state = lopsided();
      start(state, flavor(1), { on: 'b' });
      expect((await planBy(state, { 'vm-0': 20 })).steps).toEqual([]);
    });

    it('refuses without any data', async () => {
      await expect(planBy(lopsided(), {})).rejects.toThrow('demand cannot be predicted');
    });
  });

  it('evens out the number of VMs', async () => {
    const state = lopsided();
    start(state, flavor(8, 32), { on: 'b' });
    start(state, flavor(8, 1), { on: 'b' });
    const plan = await checkedPlan(state, { ...BALANCE, measure: 'vm-count' });
    expect(plan).toMatchObject({ value: 0, steps: [{ to: { host: 'b' } }] });
  });

  it('swaps two VMs where no single move helps', async () => {
    const state = cluster([host('a', { gib: 100 }), host('b', { gib: 100 })]);
    for (const gib of [30, 30]) start(state, flavor(1, gib), { on: 'a' });
    for (const gib of [20, 20]) start(state, flavor(1, gib), { on: 'b' });
    const plan = await checkedPlan(state, BALANCE);
    expect(plan).toMatchObject({ verdict: 'optimal', value: 0, steps: [{}, {}] });
  });

  it('offers no move whose gain rounds to nothing', async () => {
    const state = cluster(range(0, 600).map((n) => host(`h${n}`, { gib: 100 })));
    for (const n of range(0, 300)) start(state, flavor(1, 90), { on: `h${n}`, movable: false });
    start(state, flavor(1, 1), { on: 'h0' });
    expect((await checkedPlan(state, BALANCE)).steps).toEqual([]);
  });

  it('gives each point of its curve again, and keeps an earlier plan', async () => {
    const snapshot = generateCluster({ mix: 'full', hosts: 12, fullness: 0.8, seed: 4 });
    const goal = { ...BALANCE, maxMigrations: 12 };
    const { steps, curve = [] } = await checkedPlan(snapshot, goal);
    expect(curve.length).toBeGreaterThan(5);
    for (const { moves, value } of curve) {
      const options = { resumeFrom: steps, timeLimitMs: 0 };
      const plan = await checkedPlan(snapshot, { ...goal, maxMigrations: moves }, options);
      expect(plan.value).toBeLessThanOrEqual(value);
    }
    expect((await checkedPlan(snapshot, goal, { resumeFrom: steps })).steps).toEqual(steps);
  });

  it.each([tinyPuzzle, troubledPuzzle])('settles, within its bound, on a %o', async (puzzleOf) => {
    let boundsAboveZero = 0;
    for (const seed of range(0, Number(process.env.PLANNER_PUZZLES ?? 60))) {
      const { snapshot, avoidHosts } = puzzleOf('drain', seed);
      const plan = await checkedPlan(snapshot, BALANCE, { avoidHosts });
      for (const [index, { vmId, from }] of plan.steps.entries()) {
        const later = plan.steps.slice(index).filter((step) => step.vmId === vmId);
        expect(later.map(({ to }) => to.host)).not.toContain(from.host);
      }
      const again = await checkedPlan(carryOut(snapshot, plan), BALANCE, { avoidHosts });
      expect.soft(again, `seed ${seed}`).toMatchObject({ steps: [], valueBefore: plan.value });

      const { bound } = await checkedPlan(snapshot, { ...BALANCE, maxMigrations: 1 });
      if (bound > 0) boundsAboveZero++;
      for (const moved of afterEachMove(snapshot)) {
        const { value } = await makePlan(moved, { ...BALANCE, maxMigrations: 0 }, STILL_CLOCK);
        expect(value, `seed ${seed}`).toBeGreaterThanOrEqual(bound);
      }
    }
    expect(boundsAboveZero).toBeGreaterThan(20);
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
