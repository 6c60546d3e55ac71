import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { formatDeadline, HOUR_MS } from '@/lib/model/dates';
import { runtime } from '@/lib/platform/runtime';
import { PRESETS } from '@/lib/scheduler/presets';
import { runningAt } from '@/lib/scheduler/schedule';
import { cluster, flavor, host, pinned, pinnedHost, policy, start, vm } from '@/test/builders';
import { fragmented, NEVER_DONE } from '@/test/fragmented';
import { advance, end, runOut, solved } from '@/test/plans';
import {
  ADMIN,
  later,
  operationsIn,
  stateOf,
  store,
  useRuntime,
  vmOperationsIn,
} from '@/test/services';
import { act, hoursFromNow, look, OPEN, refresh, setAutomatic } from '@/test/standing';
import { setHostStatus } from '../operations/host-status';
import { changeCluster } from '../store/cluster-change';
import { resumeAutomatic } from './automatic';
import { createPlan, discardPlan, replan } from './create';
import { freezePlan, releaseVm } from './holds';
import { runAll } from './run';
import { listPlans, viewPlan } from './view';

useRuntime();

const automaticRuns = async (name) =>
  (await listPlans(ADMIN, name)).filter(({ runBy }) => runBy === 'automatic mode');

/** Lets automatic mode run plans until it begins no more, and gives the page's view. */
async function letRun(name) {
  for (const _ of range(0, 6)) {
    const standing = await refresh(name);
    const [plan] = await automaticRuns(name);
    if (plan?.run !== 'running') return standing;
    await runOut(plan, name);
  }
  throw new Error('Automatic mode does not come to rest.');
}

async function audited(name, action) {
  const where = { clusterName: name, action };
  const entries = await runtime().db.auditEntry.findMany({ where, orderBy: { id: 'asc' } });
  return entries.map(({ summary }) => summary);
}

/** As a sync writes a migration that someone made in the cloud. */
function moveBehindOurBack(name, vmIds, to) {
  return changeCluster(ADMIN, 'configure', { name }, (change) =>
    change.saveVms(
      vmIds.map((id) => ({ ...change.state.vm(id), placement: { host: to, cells: [] } })),
    ),
  );
}

async function defragmenting(hostCount = 4, planning = {}) {
  const name = await store(fragmented(hostCount));
  await setAutomatic(name, OPEN, { maxMigrations: 4, flavor: 'p16.32', ...planning });
  return name;
}

describe('its conditions', () => {
  test.each([
    ['it is off', { ...OPEN, enabled: false }, null],
    [
      'the window is closed',
      { ...OPEN, from: hoursFromNow(1), until: hoursFromNow(2) },
      { why: 'Its window is closed.', until: expect.any(Date) },
    ],
    [
      'the gain is too small',
      { ...OPEN, minGain: 50 },
      { why: 'The plan gains 2, and the least gain is 50.' },
    ],
  ])('it runs nothing when %s, and says so', async (_why, automatic, wait) => {
    const name = await defragmenting();
    await setAutomatic(name, automatic);
    const { plans, automaticWait } = await refresh(name);
    expect(plans.goal.result.steps.length).toBeGreaterThan(0);
    expect(automaticWait).toEqual(wait);
    expect(await listPlans(ADMIN, name)).toEqual([]);
  });

  test('it runs the recommendation, and then leaves the moved VMs alone', async () => {
    const name = await defragmenting(8);
    await refresh(name);
    const [plan] = await listPlans(ADMIN, name);
    expect((await runOut(plan, name)).run).toBe('done');
    const moved = await operationsIn(name);
    expect(moved[0].requestedBy).toBe('automatic mode');

    await refresh(name);
    const [next] = await listPlans(ADMIN, name);
    expect(next.id).not.toBe(plan.id);
    expect(next.request.leaveAlone.toSorted()).toEqual(moved.map(({ vmId }) => vmId).sort());
  });

  test("it leaves to a person a plan that takes another flavor's last slot", async () => {
    const state = cluster([pinnedHost('a', { gib: 16 }), pinnedHost('b')], {
      settings: NEVER_DONE,
      flavors: [pinned(8, 1), pinned(1, 60)],
    });
    start(state, pinned(2, 8), { on: 'a' });
    start(state, pinned(2, 1), { on: 'b', movable: false });
    const name = await store(state);
    await setAutomatic(name, OPEN);
    const { plans, automaticWait } = await refresh(name);
    expect(plans.goal).toMatchObject({ title: 'Defragment for p8.1', run: 'new' });
    expect(automaticWait.why).toBe(
      'The plan would leave no slot for p1.60, so a person has to decide.',
    );
  });
});

describe('balancing by load', () => {
  const { policy: evenly } = PRESETS.find(({ id }) => id === 'ovirt-evenly-distributed');
  const at = new Date(Date.now() - 60_000).toISOString();
  const sample = (name, cpuPercent) => ({ host: name, at, cpuPercent, memoryUsedMiB: 0 });
  const counts = async (name) => (await stateOf(name)).hosts.map(({ used }) => used.vms);

  function twelveAndTwo() {
    const state = cluster([host('a', { cpus: 16 }), host('b', { cpus: 16 })], {
      settings: { ...NEVER_DONE, platform: 'ovirt' },
      policy: evenly,
      usage: [sample('a', 60), sample('b', 10)],
    });
    for (const number of range(0, 14))
      start(state, flavor(2), { id: `v${number}`, on: number < 12 ? 'a' : 'b' });
    return store(state);
  }

  test.each([1440, 0])(
    'takes 5 moves from one sample, with a cool-down of %i',
    async (coolDownMinutes) => {
      const name = await twelveAndTwo();
      await setAutomatic(name, { ...OPEN, coolDownMinutes });
      expect((await letRun(name)).plans.goal.result.steps).toEqual([]);
      expect(await counts(name)).toEqual([7, 7]);
      expect(await operationsIn(name)).toHaveLength(5);
    },
  );

  test('does not recommend again what was run by hand', async () => {
    const name = await twelveAndTwo();
    const { goal } = (await refresh(name)).plans;
    await runAll(ADMIN, name, goal.id);
    await runOut(goal, name);
    expect((await refresh(name)).plans.goal.result).toMatchObject({ steps: [], valueBefore: 0 });
  });

  test('does not repeat what someone else did between looking and acting', async () => {
    const name = await twelveAndTwo();
    await setAutomatic(name, OPEN);
    const planned = (await look(name)).plans.goal.result.steps.map(({ vmId }) => vmId);
    const others = range(0, 12)
      .map((number) => `v${number}`)
      .filter((id) => !planned.includes(id));
    await moveBehindOurBack(name, others.slice(0, 4), 'b');
    await act(name);
    expect(await automaticRuns(name)).toHaveLength(0);
    await letRun(name);
    expect(await counts(name)).toEqual([7, 7]);
    expect(await operationsIn(name)).toHaveLength(1);
  });

  test('does not move back a VM that someone else has just moved', async () => {
    const name = await twelveAndTwo();
    await setAutomatic(name, OPEN);
    await moveBehindOurBack(name, ['v12', 'v13'], 'a');
    expect((await look(name)).plans.goal.request.leaveAlone.toSorted()).toEqual(['v12', 'v13']);
  });

  test('comes to rest after one plan on hosts and VMs of several sizes, in two zones', async () => {
    const hosts = [8, 32, 16, 24].map((cpus, index) => host(`h${index}`, { cpus }));
    const zone = (name, members) => ({
      name,
      hosts: members,
      metadata: { availability_zone: name },
    });
    const state = cluster(hosts, {
      settings: NEVER_DONE,
      policy: evenly,
      aggregates: [zone('east', ['h0', 'h1']), zone('west', ['h2', 'h3'])],
      groups: [{ name: 'apart', policy: 'anti-affinity' }],
      usage: [sample('h0', 76), sample('h1', 6), sample('h2', 70), sample('h3', 12)],
    });
    const sizes = { h0: [1, 1, 2, 4, 4], h1: [8], h2: [1, 2, 2, 4, 8, 8], h3: [2, 4] };
    for (const [on, vcpus] of Object.entries(sizes)) {
      for (const [index, size] of vcpus.entries())
        start(state, flavor(size), {
          on,
          presumedZone: 'east',
          group: index === 0 ? 'apart' : null,
        });
    }
    const name = await store(state);
    await setAutomatic(name, { ...OPEN, minGain: 0.5, coolDownMinutes: 0 });
    const { plans } = await letRun(name);

    const runs = await automaticRuns(name);
    expect(runs).toMatchObject([{ run: 'done' }]);
    expect(plans.goal.result.valueBefore).toBe(runs[0].result.value);
    const zoneOf = (hostName) => state.host(hostName).profile.zone;
    for (const { sourceHost, targetHost } of await operationsIn(name))
      expect(zoneOf(targetHost)).toBe(zoneOf(sourceHost));
  });
});

describe("a person's hold", () => {
  async function freezeFirst(name) {
    const { goal } = (await look(name)).plans;
    await freezePlan(ADMIN, name, goal.id, true);
    return goal;
  }

  test('a frozen plan is not run, nor its like, until it is unfrozen', async () => {
    const name = await defragmenting();
    const { id, solvedAt } = await freezeFirst(name);
    await act(name);
    expect((await refresh(name)).automaticWait).toEqual({
      why: '"Defragment for p16.32" is held for review, until someone runs, unfreezes or discards it.',
      planId: id,
    });
    expect(await listPlans(ADMIN, name)).toMatchObject([{ id, run: 'new', solvedAt }]);

    await freezePlan(ADMIN, name, id, false);
    await refresh(name);
    expect(await automaticRuns(name)).toHaveLength(1);
    expect(await audited(name, { in: ['plan.freeze', 'plan.unfreeze'] })).toEqual([
      'Froze for review: Defragment for p16.32',
      'Unfroze: Defragment for p16.32',
    ]);
  });

  test('the review goes on in a plan that takes its place', async () => {
    const name = await defragmenting();
    const { id } = await freezeFirst(name);
    const shorter = await solved(name, await replan(ADMIN, name, id, { maxMigrations: 2 }));
    expect((await refresh(name)).automaticWait.planId).toBe(shorter.id);
    await discardPlan(ADMIN, name, shorter.id);
    await refresh(name);
    expect(await automaticRuns(name)).toHaveLength(1);
  });

  test('freezing a plan that automatic mode has just begun pauses it', async () => {
    const name = await defragmenting();
    const { goal } = (await look(name)).plans;
    await act(name);
    await freezePlan(ADMIN, name, goal.id, true);
    expect(await advance(goal, name)).toEqual([]);
    expect(await viewPlan(ADMIN, name, goal.id)).toMatchObject({
      run: 'paused',
      runNote: 'Paused, because admin@test.example froze the recommendation.',
    });
  });

  test('a VM that is left alone stays so when that plan is gone, until it is released', async () => {
    const name = await defragmenting();
    const { goal } = (await look(name)).plans;
    const [{ vmId }] = goal.result.steps;
    await discardPlan(ADMIN, name, await replan(ADMIN, name, goal.id, { leaveAlone: vmId }));
    expect(await act(name)).toMatchObject({ plans: { goal: null }, held: [{ vmId }] });
    expect(await automaticRuns(name)).toEqual([]);

    await letRun(name);
    const moved = (await operationsIn(name)).map((operation) => operation.vmId);
    expect(moved.length).toBeGreaterThan(0);
    expect(moved).not.toContain(vmId);

    await releaseVm(ADMIN, name, vmId);
    const { held, plans } = await look(name);
    expect(held).toEqual([]);
    expect(plans.goal.request.leaveAlone).not.toContain(vmId);
  });

  test('leaving a VM alone on another plan pauses the automatic run that would move it', async () => {
    const name = await defragmenting();
    const { goal } = (await look(name)).plans;
    const own = await solved(name, await createPlan(ADMIN, name, { goal: goal.request.goal }));
    await act(name);
    await replan(ADMIN, name, own.id, { leaveAlone: goal.result.steps.at(-1).vmId });
    expect(await advance(goal, name)).toEqual([]);
    expect((await viewPlan(ADMIN, name, goal.id)).run).toBe('paused');
  });
});

test('consolidating by itself keeps room for a host failure', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const state = cluster(
    names.map((name) => host(name)),
    { settings: NEVER_DONE, policy: policy([], { goal: 'consolidate' }) },
  );
  for (const on of ['a', 'b']) start(state, flavor(1, 32), { on });
  const name = await store(state);
  await setAutomatic(name, OPEN);
  await letRun(name);
  const statuses = (await stateOf(name)).hosts.map(({ spec }) => spec.status);
  expect(statuses).toEqual(['enabled', 'enabled', 'standby', 'standby']);
  expect(await vmOperationsIn(name)).toEqual([]);
});

describe('a host that is switched on', () => {
  const statuses = async (name) => (await stateOf(name)).hosts.map(({ spec }) => spec.status);

  /** Either of a and b could take the other's VM, so c and d are to spare. */
  async function consolidated() {
    const hosts = ['a', 'b', 'c', 'd'].map((name) => host(name, name > 'b' ? { gib: 8 } : {}));
    const state = cluster(hosts, {
      settings: NEVER_DONE,
      policy: policy([], { goal: 'consolidate' }),
    });
    for (const on of ['a', 'b']) start(state, flavor(1, 10), { on, movable: false });
    const name = await store(state);
    await setAutomatic(name, { ...OPEN, coolDownMinutes: 60 });
    await letRun(name);
    expect(await statuses(name)).toEqual(['enabled', 'enabled', 'standby', 'standby']);
    return name;
  }

  test('stays on for the cool-down, and the page says until when', async () => {
    const name = await consolidated();
    await setHostStatus(ADMIN, { name }, 'c', 'enabled');
    const { automaticWait, plans } = await letRun(name);
    expect(await statuses(name)).toEqual(['enabled', 'enabled', 'enabled', 'standby']);
    const { enabledAt } = await runtime().db.host.findFirst({
      where: { cluster: { name }, name: 'c' },
    });
    const until = formatDeadline(new Date(enabledAt.getTime() + HOUR_MS));
    expect(automaticWait.why).toContain(
      `c came into service lately, and stays on until at least ${until}.`,
    );
    expect(plans.goal.result).toMatchObject({ verdict: 'feasible', bound: null });

    later(HOUR_MS);
    await letRun(name);
    expect(await statuses(name)).toEqual(['enabled', 'enabled', 'standby', 'standby']);
  });

  test('keeps the VM that it was woken for, while another host is still put on standby', async () => {
    const name = await consolidated();
    await setHostStatus(ADMIN, { name }, 'd', 'enabled');
    later(HOUR_MS);
    await setHostStatus(ADMIN, { name }, 'c', 'enabled');
    await changeCluster(ADMIN, 'configure', { name }, (change) =>
      change.saveVms([runningAt(vm('new', flavor(1)), { host: 'c', cells: [] })]),
    );
    await letRun(name);
    expect(await statuses(name)).toEqual(['enabled', 'enabled', 'enabled', 'standby']);
    expect(await vmOperationsIn(name)).toEqual([]);
  });
});

describe('after a run that stopped', () => {
  async function notificationsAbout(name) {
    const { db } = runtime();
    const href = `/clusters/${name}/plans`;
    return db.notification.findMany({ where: { href, user: { email } } });
  }
  const email = `${randomUUID()}@test.example`;
  beforeAll(() =>
    runtime().db.user.create({ data: { id: email, email, name: 'On call', role: 'admin' } }),
  );
  afterAll(() => runtime().db.user.delete({ where: { email } }));

  test('switched off and on again, it says why it rests and until when, and can be resumed', async () => {
    const name = await defragmenting(8, { maxMigrations: 12 });
    await refresh(name);
    const [plan] = await listPlans(ADMIN, name);
    const underWay = await advance(plan, name);
    await setAutomatic(name, { ...OPEN, enabled: false });
    expect((await runOut(plan, name)).run).toBe('cancelled');
    expect(await operationsIn(name)).toHaveLength(underWay.length);

    await setAutomatic(name, OPEN);
    const { plans, automaticWait } = await refresh(name);
    expect(plans.goal.run).toBe('new');
    expect(automaticWait).toMatchObject({
      why: expect.stringContaining(
        'Its run of "Defragment for p16.32" was cancelled. Automatic mode was switched off',
      ),
      planId: plan.id,
      canResume: true,
    });
    expect(automaticWait.until - Date.now()).toBeCloseTo(HOUR_MS, -5);

    await resumeAutomatic(ADMIN, name);
    await refresh(name);
    expect(await automaticRuns(name)).toHaveLength(2);
  });

  test('a failure is notified once, and the rest ends after an hour', async () => {
    const name = await defragmenting(4, { maxMigrations: 2 });
    await refresh(name);
    const [plan] = await listPlans(ADMIN, name);
    for (const operation of await advance(plan, name)) await end(operation, 'failed');
    expect((await runOut(plan, name)).run).toBe('failed');

    for (const _ of range(0, 2)) expect((await refresh(name)).automaticWait.canResume).toBe(true);
    expect(await notificationsAbout(name)).toMatchObject([
      {
        title: `Automatic mode rests on ${name}`,
        text: expect.stringMatching(
          /^Its run of .* failed\..* until .* UTC, unless someone resumes it\.$/,
        ),
      },
    ]);
    later(HOUR_MS + 60_000);
    await refresh(name);
    expect(await automaticRuns(name)).toHaveLength(2);
  });
});

describe('its settings', () => {
  test.each([
    [{ minGain: 0 }, 'The least gain must be from 0.1 to 10,000.'],
    [{ coolDownMinutes: -1 }, 'The cool-down must be from 0 to 43,200 minutes.'],
    [{ coolDownMinutes: 2 ** 31 - 1 }, 'The cool-down must be from 0 to 43,200 minutes.'],
  ])('%o is refused', async (value, message) => {
    const name = await store(fragmented(2));
    await expect(setAutomatic(name, { ...OPEN, ...value })).rejects.toThrow(message);
  });

  test('a longer cool-down that is stored already stops nothing', async () => {
    const automatic = { ...OPEN, coolDownMinutes: 2 ** 31 - 1 };
    const name = await store(fragmented(4, { planning: { automatic } }));
    await refresh(name);
    expect(await automaticRuns(name)).toHaveLength(1);
    await setAutomatic(name, { ...automatic, enabled: false });
  });

  test('the audit log has each value before and after', async () => {
    const name = await store(fragmented(2));
    await setAutomatic(name, { enabled: true, minGain: 2.5, coolDownMinutes: 60 }, { perHost: 2 });
    expect(await audited(name, 'cluster.planning')).toEqual([
      `Changed the planning settings of ${name}: automatic mode from off to on; least gain from 1 to 2.5; cool-down from 1,440 minutes to 60 minutes; steps at once on a host from 1 to 2`,
    ]);
  });
});
