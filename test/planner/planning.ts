import { expect } from 'vitest';
import { countSlots } from '@/lib/capacity/slot-counter';
import { itemAt } from '@/lib/model/collections';
import { seededRandom } from '@/lib/model/random';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Goal, Plan, PlanOptions, Step } from '@/lib/planner/plan';
import { planOn } from '@/lib/planner/planner';
import { asMovedBy } from '@/lib/planner/run/rehearse';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { placeOn } from '@/lib/scheduler/schedule';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** The clock stands still, so only the work limit ends a search and every run is the same. */
export const STILL_CLOCK: PlanOptions = {
  timeLimitMs: 1000,
  now: () => 0,
  seed: 1,
  workLimit: 1_000_000,
  cloudChoosesCells: false,
};

/** Plans, and checks that the plan runs in several orders and achieves what it says. */
export async function checkedPlan(
  cluster: Snapshot | ClusterState,
  goal: Goal,
  overrides: Partial<PlanOptions> = {},
): Promise<Plan> {
  const snapshot = cluster instanceof ClusterState ? cluster.toSnapshot() : cluster;
  const options = { ...STILL_CLOCK, ...overrides };
  const state = new ClusterState(snapshot);
  const plan = await planOn(state, goal, options);
  expect(state.vms, 'the state is left as it was').toEqual(new ClusterState(snapshot).vms);
  for (const seed of [1, 2]) {
    const after = carryOut(snapshot, plan, options, seed);
    if (plan.verdict === 'optimal' || plan.verdict === 'feasible') {
      expectAchieved(after, goal, plan, options);
    }
  }
  return plan;
}

/** Runs steps side by side as an executor would: each is rechecked, claims its room, and ends at random. */
export function carryOut(
  snapshot: Snapshot,
  { steps }: Plan,
  options: PlanOptions = STILL_CLOCK,
  seed = 1,
): ClusterState {
  const state = new ClusterState(snapshot);
  const random = seededRandom(seed);
  const begun = new Set<number>();
  const finished = new Set<number>();
  while (finished.size < steps.length) {
    const ready = [...steps.keys()].filter(
      (index) =>
        !finished.has(index) && itemAt(steps, index).waitsFor.every((other) => finished.has(other)),
    );
    const index = random.pick(ready);
    const step = itemAt(steps, index);
    if (begun.has(index)) finish(state, step);
    else begin(state, step, options);
    (begun.has(index) ? finished : begun).add(index);
  }
  return state;
}

function begin(state: ClusterState, step: Step, options: PlanOptions): void {
  const { vmId, kind, from, to } = step;
  const vm = state.vm(vmId);
  expect(vm.claim).toBeNull();
  expect(state.heldPlacement(vm)?.host).toBe(from?.host);
  if (kind === 'migrate') expect(vm.movable).toBe(true);
  expect(vm.cloudState).toBeUndefined();
  expect(options.avoidHosts ?? []).not.toContain(to.host);
  const cells = to.cells.map(({ cell }) => cell);
  const host = state.host(to.host);
  const chosen = options.cloudChoosesCells ? undefined : cells;
  const claim = placeOn(state, requestFor(state, asMovedBy(step, vm)), host, chosen);
  expect(claim?.cells.map(({ cell }) => cell)).toEqual(cells);
  state.put({ ...vm, claim });
}

function finish(state: ClusterState, { vmId, kind }: Step): void {
  const vm = state.vm(vmId);
  const vmState = kind === 'start' ? 'running' : vm.state;
  state.put({ ...vm, state: vmState, placement: vm.claim, claim: null });
}

function expectAchieved(after: ClusterState, goal: Goal, plan: Plan, options: PlanOptions): void {
  const migrations = migrationsOf(plan).length;
  const isEmpty = (name: string) => after.host(name).holdings.size === 0;
  expect(plan.verdict === 'optimal').toBe(plan.value === plan.bound);
  expect((plan.emptyHosts ?? []).every(isEmpty)).toBe(true);
  if ('maxMigrations' in goal) expect(migrations).toBeLessThanOrEqual(goal.maxMigrations);
  else expect(plan.value).toBe(migrations);
  if ('maxMigrations' in goal) {
    expect(plan.curve?.at(-1)).toEqual({ moves: migrations, value: plan.value });
  }

  if (goal.kind === 'make-room') {
    expect(goal.vmIds.filter((id) => after.vm(id).state !== 'running')).toEqual([]);
  } else if (goal.kind === 'drain') {
    expect(plan.emptyHosts).toEqual(goal.hosts);
  } else if (goal.kind === 'consolidate') {
    expect(plan.emptyHosts).toHaveLength(plan.value);
  } else if (goal.kind === 'defragment' && !options.scope) {
    expect(countSlots(after, newVm('like', after.flavor(goal.flavor)))).toBe(plan.value);
  }
}

export function migrationsOf({ steps }: Plan): Step[] {
  return steps.filter(({ kind }) => kind === 'migrate');
}

/** Each migration as `vm: source > destination`. */
export function movesOf(plan: Plan): string[] {
  return migrationsOf(plan).map(({ vmId, from, to }) => `${vmId}: ${from?.host} > ${to.host}`);
}
