import { expect, onTestFinished, test, vi } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { pinned, vm } from '@/test/builders';
import { fragmented } from '@/test/fragmented';
import { end, planFor, runOut, solved } from '@/test/plans';
import { ADMIN, step, store, useRuntime } from '@/test/services';
import { look, OPEN, refresh, setAutomatic } from '@/test/standing';
import { deleteFlavor } from '../inventory/flavors';
import { changeCluster } from '../store/cluster-change';
import { inThread } from '../threads/in-thread';
import { createVm, deleteVm } from '../vms/lifecycle';
import { migrateVm } from '../vms/move';
import { replan } from './create';
import { freezePlan } from './holds';
import { makeRoom, withdrawStart } from './make-room';
import { runAll } from './run';
import { listPlans, viewPlan } from './view';
import { viewStanding } from './view-standing';

vi.mock('../threads/in-thread', { spy: true });
useRuntime();

test("the policy's goal has a plan, which stays the same while it is as good as any", async () => {
  // Direct moves give the best plan of four. A longer one takes a search that a busy machine cuts short.
  const name = await store(fragmented(4, { planning: { maxMigrations: 4 } }));
  expect(await viewStanding(ADMIN, name)).toMatchObject({ checkedAt: null, isBehind: true });
  const { plans } = await refresh(name);
  expect(plans.goal).toMatchObject({ title: 'Defragment for p16.32', result: { value: 2 } });
  expect(plans.goal.review.after.fragmentation).toBeLessThan(
    plans.goal.review.before.fragmentation,
  );
  expect(await listPlans(ADMIN, name)).toEqual([]);

  await createVm(ADMIN, name, { name: 'idle', flavor: 'p4.8', project: 'default' });
  expect((await refresh(name)).plans.goal.id).toBe(plans.goal.id);
});

test('looking at a recommendation has it renewed only if it is behind, and after a rest', async () => {
  const name = await store(fragmented(4));
  const { checkedAt } = await refresh(name);
  const enqueue = vi.spyOn(runtime().jobs, 'enqueue');
  onTestFinished(() => enqueue.mockRestore());
  async function isRenewed(msSinceCheck) {
    const now = vi.spyOn(Date, 'now').mockReturnValue(checkedAt.getTime() + msSinceCheck);
    enqueue.mockClear();
    await viewStanding(ADMIN, name).finally(() => now.mockRestore());
    return enqueue.mock.calls.length > 0;
  }
  expect(await isRenewed(60_000)).toBe(false);

  await createVm(ADMIN, name, { name: 'idle', flavor: 'p4.8', project: 'default' });
  expect(await isRenewed(1)).toBe(false);
  expect(await isRenewed(60_000)).toBe(true);

  await setAutomatic(name, { ...OPEN, enabled: false });
  expect(await isRenewed(1)).toBe(true);
});

test('a frozen plan is kept, with its first impossible step, while the recommendation moves on', async () => {
  const name = await store(fragmented(4));
  const frozen = (await refresh(name)).plans.goal;
  await freezePlan(ADMIN, name, frozen.id, true);
  const id = await deleteVm(ADMIN, name, frozen.result.steps[1].vmId);
  await step(id);
  await end({ id });

  const { goal } = (await refresh(name)).plans;
  expect(goal.id).not.toBe(frozen.id);
  expect(goal.hindrance).toBeNull();
  expect(await viewPlan(ADMIN, name, frozen.id)).toMatchObject({
    listed: true,
    result: frozen.result,
    hindrance: { obstacle: { index: 1, why: 'Its VM has been deleted.' } },
  });
});

test('a hopeless Optimize start holds up no other, and Cancel withdraws one', async () => {
  const state = fragmented(4);
  state.put(vm('hopeless', pinned(17)));
  const name = await store(state);
  for (const vmId of ['hopeless', 'big']) await makeRoom(ADMIN, name, { vmId });
  const { waiting, plans } = await refresh(name);
  expect(waiting.map(({ vmName }) => vmName)).toEqual(['hopeless', 'big']);
  expect(plans.starts.result.steps.at(-1)).toMatchObject({ kind: 'start', vmId: 'big' });

  await withdrawStart(ADMIN, name, 'big');
  expect((await viewStanding(ADMIN, name)).plans.starts).toBeNull();
  expect((await refresh(name)).plans.starts.result.verdict).toBe('impossible');
});

test('an Optimize start ends when its VM runs', async () => {
  const name = await store(fragmented(4));
  const plan = await solved(name, await makeRoom(ADMIN, name, { vmId: 'big' }));
  await runAll(ADMIN, name, plan.id);
  await runOut(plan, name);
  expect(await refresh(name)).toMatchObject({ waiting: [], plans: { starts: null } });
});

test('a plan can be cut short at a point of its curve, or made again without one VM', async () => {
  const name = await store(fragmented(8));
  const plan = await planFor(name, { kind: 'defragment', flavor: 'p16.32', maxMigrations: 12 });
  const point = plan.result.curve[2];
  const shorter = await solved(
    name,
    await replan(ADMIN, name, plan.id, { maxMigrations: point.moves }),
  );
  expect(shorter.result.steps.length).toBeLessThanOrEqual(point.moves);
  expect(shorter.result.value).toBeGreaterThanOrEqual(point.value);

  const [{ vmId }] = shorter.result.steps;
  const without = await solved(name, await replan(ADMIN, name, shorter.id, { leaveAlone: vmId }));
  expect(without.result.steps.map((each) => each.vmId)).not.toContain(vmId);
  expect((await listPlans(ADMIN, name)).map(({ id }) => id)).toEqual([without.id]);
});

const WITHHELD = { checkedAt: null, isBehind: true, plans: { starts: null, goal: null } };

test('what was recommended before a plan ended is not shown after it', async () => {
  const name = await store(fragmented(4));
  await refresh(name);
  const plan = await solved(name, await makeRoom(ADMIN, name, { vmId: 'big' }));
  await runAll(ADMIN, name, plan.id);
  expect((await viewStanding(ADMIN, name)).isRunning).toBe(true);
  await runOut(plan, name);
  expect(await viewStanding(ADMIN, name)).toMatchObject(WITHHELD);
  expect(await refresh(name)).toMatchObject({
    isBehind: false,
    plans: { goal: { hindrance: null } },
  });
});

test('nor is one whose step someone has made impossible', async () => {
  const name = await store(fragmented(4));
  const [{ vmId, from, to }] = (await refresh(name)).plans.goal.result.steps;
  const id = await migrateVm(ADMIN, name, vmId, { from: from.host, to: to.host });
  await step(id);
  await end({ id });
  expect(await viewStanding(ADMIN, name)).toMatchObject(WITHHELD);
  expect((await refresh(name)).plans.goal.hindrance).toBeNull();
});

test('the recommendation says what has run out, and once that is mended, that nothing is worth moving', async () => {
  const name = await store(fragmented(8));
  const { reason, plans } = await refresh(name);
  expect(reason).toBe('p16.32 has no slot left.');
  await runAll(ADMIN, name, plans.goal.id);
  await runOut(plans.goal, name);
  expect(await refresh(name)).toMatchObject({
    plans: { goal: null },
    reason: expect.stringMatching(/^Nothing is worth moving/),
  });
});

test('a search that times out is told in plain words, and tried again ever less often', async () => {
  const name = await store(fragmented(4));
  const timeout = Object.assign(new Error('The operation was aborted'), { name: 'AbortError' });
  vi.mocked(inThread).mockRejectedValueOnce(timeout).mockRejectedValueOnce(timeout);
  onTestFinished(() => vi.useRealTimers());
  const secondsToRetry = ({ retryAt, checkedAt }) => (retryAt - checkedAt) / 1000;

  const first = await look(name);
  expect(first.error).toBe('The search gave no answer within 110 seconds, so it was stopped.');
  expect(secondsToRetry(first)).toBe(30);
  expect((await look(name)).checkedAt).toEqual(first.checkedAt);

  vi.useFakeTimers({ toFake: ['Date'], now: first.retryAt });
  const second = await look(name);
  expect(secondsToRetry(second)).toBe(60);
  vi.setSystemTime(second.retryAt);
  expect(await look(name)).toMatchObject({
    error: null,
    retryAt: null,
    plans: { goal: { title: 'Defragment for p16.32' } },
  });
});

test.each(['p5.1', 'p6.8'])(
  '%s, once deleted, is named, and holds up neither a start nor the settings',
  async (flavor) => {
    const scene = fragmented(4).toSnapshot();
    // No VM has the first, so it is gone. The second is only retired.
    const name = await store(
      new ClusterState({ ...scene, flavors: [...scene.flavors, pinned(5)] }),
    );
    await setAutomatic(name, OPEN, { flavor });
    await makeRoom(ADMIN, name, { vmId: 'big' });
    if (flavor === 'p6.8') await deleteFlavor(ADMIN, name, flavor);
    else {
      // Here the settings hold it back, but a cloud can still delete it.
      await expect(deleteFlavor(ADMIN, name, flavor)).rejects.toThrow('is named by 1 rule');
      await changeCluster(ADMIN, 'configure', { name }, (change) =>
        change.deleteItems('flavors', [flavor]),
      );
    }
    expect(await refresh(name)).toMatchObject({
      error: null,
      reason: `Flavor ${flavor} has been deleted or retired, so nothing is recommended. Choose another in Planning settings.`,
      plans: { goal: null, starts: { hindrance: null } },
    });
    await setAutomatic(name, { ...OPEN, enabled: false });
    await setAutomatic(name, { ...OPEN, enabled: false }, { flavor: null });
    expect((await refresh(name)).plans.goal.title).toBe('Defragment for p16.32');
  },
);
