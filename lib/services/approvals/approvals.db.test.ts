import { describe, expect, test, vi } from 'vitest';
import { HOUR_MS } from '@/lib/model/dates';
import { runtime } from '@/lib/platform/runtime';
import { user } from '@/test/allocations';
import { client } from '@/test/api/client';
import { cluster, flavor, host, start } from '@/test/builders';
import { fragmented } from '@/test/fragmented';
import { endOperations, hostsIn, plannedRun } from '@/test/maintenance';
import { advance, alterHost, alterVm, arrive, end, planFor, runOut, solved } from '@/test/plans';
import { connected } from '@/test/scripted-cloud';
import { ADMIN, file, later, operationsIn, stateOf, store, useRuntime } from '@/test/services';
import { OPEN, refresh, setAutomatic } from '@/test/standing';
import { runImport } from '../import/import-files';
import { getItem } from '../inventory/catalog';
import { saveFlavor } from '../inventory/flavors';
import { saveHost } from '../inventory/hosts';
import { askToStartRun } from '../maintenance/approval';
import { listNotifications } from '../notifications/inbox';
import { confirmHostOff } from '../operations/fence';
import { setHostStatus } from '../operations/host-status';
import { askToRunPlan } from '../plans/approval';
import { discardPlan, replan } from '../plans/create';
import { runAll, runStep } from '../plans/run';
import { listPlans, viewPlan } from '../plans/view';
import { exportSnapshot } from '../queries/cluster';
import { deleteVm, stopVm } from '../vms/lifecycle';
import { migrateVm } from '../vms/move';
import { answerResize, resizeVm } from '../vms/resize';
import { launchVms, startVms } from '../vms/start';
import { carryOutApproved } from './carry-out';
import { decideApproval, setApprovalRequired, withdrawApproval } from './decide';
import { withdrawForDeletedVms } from './stored';
import { listApprovals, viewApproval } from './view';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

async function guarded(name) {
  const [asker, approver] = [await user('operator'), await user('operator')];
  await setApprovalRequired(ADMIN, name, true);
  const approve = (id, comment = '') => decideApproval(approver, name, id, 'approved', { comment });
  return { name, asker, approver, approve };
}

/** The id of the request that an attempt has made. */
async function refused(attempt) {
  const error = await attempt.then(
    () => null,
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ code: 'needs-approval' });
  return error.approvalId;
}

/** Hosts a to d of 64 GiB, with VMs of 16 on a and b. */
async function small() {
  const state = cluster(
    [...'abcd'].map((each) => host(each)),
    {
      flavors: [flavor(1, 16), flavor(2, 16)],
      projects: [{ name: 'default' }],
    },
  );
  for (const id of ['a0', 'a1', 'b0']) start(state, flavor(1, 16), { id, on: id[0] });
  const name = await store(state);
  await alterVm(name, 'b0', { state: 'stopped' });
  return guarded(name);
}

const toC = (who, name) => migrateVm(who, name, 'a0', { from: 'a', to: 'c' });

describe('single actions', () => {
  const ACTIONS = {
    migrate: toC,
    stop: (who, name) => stopVm(who, name, 'a0'),
    start: (who, name) => startVms(who, name, ['b0']),
    launch: (who, name) =>
      launchVms(who, name, { name: 'new', flavor: 's1.16', project: 'default' }, 2),
    delete: (_who, name) => deleteVm(ADMIN, name, 'a0'),
    resize: (who, name) => resizeVm(who, name, 'a0', { flavor: 's2.16' }),
    maintenance: (who, name) => setHostStatus(who, { name }, 'a', 'maintenance'),
    standby: (who, name) => setHostStatus(who, { name }, 'd', 'standby'),
    async 'a status in the form'(_who, name) {
      const { item, revision } = await getItem(ADMIN, name, 'hosts', 'd');
      return saveHost(ADMIN, name, { ...item, status: 'disabled' }, revision);
    },
  };

  test.each(Object.entries(ACTIONS))('%s changes nothing until it is approved', async (_, act) => {
    const { name, asker, approve } = await small();
    const before = await exportSnapshot(ADMIN, name);
    const id = await refused(act(asker, name));
    expect(await refused(act(asker, name))).toBe(id);
    expect(await exportSnapshot(ADMIN, name)).toBe(before);
    expect(await operationsIn(name)).toEqual([]);

    await approve(id);
    await act(asker, name);
    await endOperations(name);
    expect(await exportSnapshot(ADMIN, name)).not.toBe(before);
    expect(await listApprovals(ADMIN, name)).toMatchObject([{ id, state: 'used' }]);
  });

  test('an approval is for that very move, once, and for a day', async () => {
    const { name, asker, approve } = await small();
    await approve(await refused(toC(asker, name)), 'Go ahead');
    expect((await listNotifications(asker))[0].text).toContain('has approved it. Go ahead');
    await refused(migrateVm(asker, name, 'a0', { from: 'a', to: 'd' }));
    await refused(migrateVm(asker, name, 'a1', { from: 'a', to: 'c' }));
    await refused(
      migrateVm(asker, name, 'a0', { from: 'a', to: 'c' }, { cold: true, allowCold: true }),
    );
    later(25 * HOUR_MS);
    await approve(await refused(toC(asker, name)));

    const tries = await Promise.allSettled([toC(asker, name), toC(asker, name)]);
    expect(tries.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    await end((await advance({ clusterId: '' }, name))[0], 'failed');
    await refused(toC(asker, name));
  });

  test('what has changed since the approval is checked again, and does not use it up', async () => {
    const { name, asker, approve } = await small();
    const id = await refused(toC(asker, name));
    await approve(id);
    await alterHost(name, 'c', { status: 'disabled' });
    await expect(carryOutApproved(asker, name, id)).rejects.toThrow('does not fit on c');
    await alterHost(name, 'c', { status: 'enabled' });
    expect(await carryOutApproved(asker, name, id)).toBe('vms/a0');
    await expect(carryOutApproved(asker, name, id)).rejects.toThrow('has been carried out');
  });

  test('the approval of a resize covers its answer', async () => {
    const { name, asker, approve } = await small();
    const id = await refused(resizeVm(asker, name, 'a0', { flavor: 's2.16' }));
    await approve(id);
    await carryOutApproved(asker, name, id);
    await endOperations(name);
    await answerResize(asker, name, 'a0', 'revert');
    expect(await listApprovals(ADMIN, name)).toHaveLength(1);
  });

  test.each(['resize', 'launch'])(
    'that of a %s does not outlive an edit of the flavor',
    async (kind) => {
      const { name, asker, approve } = await small();
      const id = await refused(ACTIONS[kind](asker, name));
      await approve(id);
      for (const each of ['s1.16', 's2.16']) {
        const { item, revision } = await getItem(ADMIN, name, 'flavors', each);
        await saveFlavor(ADMIN, name, { ...item, vcpus: 4 }, { revision, confirmed: true });
      }
      expect(await refused(ACTIONS[kind](asker, name))).not.toBe(id);
    },
  );

  test('a request goes with its VM, and none is made for what changes nothing', async () => {
    const { name, asker, approve } = await small();
    const stop = await refused(stopVm(asker, name, 'a0'));
    const deletion = await refused(deleteVm(ADMIN, name, 'a0'));
    await approve(deletion);
    await carryOutApproved(ADMIN, name, deletion);
    await endOperations(name);
    await withdrawForDeletedVms();
    expect(await viewApproval(ADMIN, name, stop)).toMatchObject({ state: 'withdrawn' });
    expect(await setHostStatus(asker, { name }, 'c', 'enabled')).toBe('enabled');
    expect(await listApprovals(ADMIN, name)).toHaveLength(2);
  });

  test('a real cloud is told nothing, not even that a host is off', async () => {
    const { name, cloud } = await connected({ actions: true });
    const { asker } = await guarded(name);
    await alterHost(name, 'a', { status: 'down' });
    await refused(confirmHostOff(asker, name, 'a', 'webhook'));
    await refused(setHostStatus(asker, { name }, 'b', 'maintenance'));
    // It only looks enabled: the cloud may have disabled it since the last sync.
    await refused(setHostStatus(asker, { name }, 'b', 'enabled'));
    expect([cloud.setHostStatus, cloud.fence].map(({ mock }) => mock.calls)).toEqual([[], []]);
  });
});

describe('who decides', () => {
  test('nobody approves their own, with any key, and a viewer approves nothing', async () => {
    const { name, asker, approver } = await small();
    const [own, other] = await Promise.all(
      [asker, approver].map((owner) => client('operator', { owner })),
    );
    const move = ['POST', `/clusters/${name}/vms/a0/migrate`, { to: 'c' }];
    const { status, error } = await own.call(...move);
    expect([status, error.code]).toEqual([409, 'needs-approval']);

    const path = `/clusters/${name}/approvals/${error.approvalId}/approve`;
    await expect(decideApproval(asker, name, error.approvalId, 'approved', {})).rejects.toThrow(
      'someone else',
    );
    for (const caller of [await client('operator', { owner: asker }), await client('viewer')])
      expect((await caller.call('POST', path)).status).toBe(403);
    expect(await other.ok('POST', path, { comment: 'Fine' })).toMatchObject({
      state: 'approved',
      decidedBy: approver.email,
      comment: 'Fine',
    });
    expect((await other.call('POST', path)).status).toBe(409);
    await own.ok(...move);
  });

  test('a declined request allows nothing', async () => {
    const { name, asker, approver } = await small();
    const id = await refused(toC(asker, name));
    await decideApproval(approver, name, id, 'declined', { comment: 'Not today' });
    expect(await refused(toC(asker, name))).not.toBe(id);
  });

  test('an administrator cannot lift the requirement alone, by an import either', async () => {
    const { name, asker, approve } = await small();
    const files = [file('cluster.json', await exportSnapshot(ADMIN, name))];
    await runImport(ADMIN, { files, cluster: name, confirmed: true });
    const id = await refused(setApprovalRequired(ADMIN, name, false));
    await refused(toC(ADMIN, name));
    await approve(id);
    await expect(carryOutApproved(asker, name, id)).rejects.toMatchObject({ code: 'forbidden' });
    await carryOutApproved(ADMIN, name, id);
    await toC(asker, name);
  });
});

describe('plans', () => {
  const drain = (name) => planFor(name, { kind: 'drain', hosts: ['a'] });
  const again = async (who, name, { id }, changes?) =>
    solved(name, await replan(who, name, id, changes));

  test('neither Run all nor one step sends anything, or closes a host, before the approval', async () => {
    const { name, asker, approve } = await small();
    const plan = await drain(name);
    const id = await refused(runAll(asker, name, plan.id));
    expect(await refused(runStep(asker, name, plan.id, 0))).toBe(id);
    expect((await stateOf(name)).host('a').spec.status).toBe('enabled');
    expect((await viewApproval(ADMIN, name, id)).bounds).toMatchObject({ moves: 2, coldVms: [] });

    await approve(id);
    await runStep(asker, name, plan.id, 0);
    await runAll(asker, name, plan.id);
    expect(await runOut(plan, name)).toMatchObject({ run: 'done' });
  });

  test('planning again needs a new approval only outside its bounds', async () => {
    const { name, asker, approve } = await small();
    let plan = await drain(name);
    await approve(await askToRunPlan(asker, name, plan.id, { hosts: [...'abcd'], moves: 3 }));

    await alterHost(name, plan.result.steps[0].to.host, { status: 'disabled' });
    await arrive(name, flavor(1, 8), { id: 'third', on: 'a' });
    plan = await again(asker, name, plan);
    expect([plan.result.steps.length, plan.unapproved]).toEqual([3, null]);

    await alterVm(name, 'third', { state: 'stopped' });
    plan = await again(asker, name, plan, { allowCold: true });
    expect(plan.unapproved).toContain('does not cover moving third cold');

    await alterVm(name, 'third', { state: 'running' });
    await arrive(name, flavor(1, 8), { on: 'a' });
    plan = await again(asker, name, plan);
    expect(plan.unapproved).toContain('does not cover 4 moves, only 3 moves');
    await refused(runAll(asker, name, plan.id));
    expect((await drain(name)).unapproved).toBe('A second person has to approve it first.');
  });

  test('another host is outside them, and bounds must hold the plan', async () => {
    const { name, asker, approve } = await small();
    const plan = await drain(name);
    await expect(askToRunPlan(asker, name, plan.id, { moves: 1 })).rejects.toThrow(
      'do not cover 2 moves',
    );
    await expect(askToRunPlan(asker, name, plan.id, { hosts: ['a'] })).rejects.toMatchObject({
      field: 'hosts',
    });
    await approve(await askToRunPlan(asker, name, plan.id, {}));
    for (const { to } of plan.result.steps) await alterHost(name, to.host, { status: 'disabled' });
    expect((await again(asker, name, plan)).unapproved).toMatch(/does not cover [bcd]\b/);
  });

  test('the moves of earlier plans count, also after one is discarded', async () => {
    const { name, asker, approve } = await small();
    const plan = await drain(name);
    await approve(await askToRunPlan(asker, name, plan.id, { hosts: null }));
    await runAll(asker, name, plan.id);
    await runOut(plan, name);
    await alterHost(name, 'a', { status: 'enabled' });
    await arrive(name, flavor(1, 8), { on: 'a' });
    const next = await again(asker, name, plan);
    expect(next.unapproved).toContain('3 moves, only 2');
    await discardPlan(asker, name, plan.id);
    await refused(runAll(asker, name, next.id));
  });

  test('it runs only in its window, and pauses when that ends', async () => {
    const { name, asker, approve } = await small();
    const plan = await drain(name);
    const [from, until] = [1, 2].map((hours) =>
      new Date(Date.now() + hours * HOUR_MS).toISOString(),
    );
    await approve(await askToRunPlan(asker, name, plan.id, { from, until }));
    await expect(runAll(asker, name, plan.id)).rejects.toThrow('It is approved from');
    later(1.5 * HOUR_MS);
    await runAll(asker, name, plan.id);
    const [first] = await advance(plan, name);
    later(HOUR_MS);
    await end(first);
    expect(await advance(plan, name)).toEqual([]);
    expect(await viewPlan(ADMIN, name, plan.id)).toMatchObject({
      run: 'paused',
      runNote: 'Paused. Its approval has run out, so it needs a new one.',
    });
  });

  test('a withdrawn approval stops it before it closes a host', async () => {
    const { name, asker, approver, approve } = await small();
    const plan = await drain(name);
    const id = await askToRunPlan(asker, name, plan.id, {});
    await approve(id);
    await runAll(asker, name, plan.id);
    await withdrawApproval(approver, name, id);
    await advance(plan, name);
    expect(await operationsIn(name)).toEqual([]);
    expect((await viewPlan(ADMIN, name, plan.id)).run).toBe('paused');
  });
});

test('automatic mode runs only under settings that were approved', async () => {
  const { name, approve } = await guarded(await store(fragmented(4)));
  const runs = async () => (await listPlans(ADMIN, name)).filter(({ run }) => run === 'running');
  await setAutomatic(name, OPEN, { maxMigrations: 2, flavor: 'p16.32' });
  await approve((await refresh(name)).automaticWait.approvalId);

  await setAutomatic(name, OPEN, { maxMigrations: 4 });
  const { automaticWait } = await refresh(name);
  expect(await runs()).toEqual([]);
  expect((await viewApproval(ADMIN, name, automaticWait.approvalId)).lines).toContain(
    'most moves: 4',
  );
  await approve(automaticWait.approvalId);
  await refresh(name);
  const [plan] = await runs();
  expect(await advance(plan, name)).not.toEqual([]);
});

describe('maintenance runs', () => {
  async function approvedRun(request, bounds = {}) {
    const team = await small();
    const run = await plannedRun(team.name, { hosts: ['a', 'c'], maxHostsOut: 1, ...request });
    await refused(run.start());
    await team.approve(await askToStartRun(team.asker, team.name, run.id, bounds));
    return { ...team, run };
  }

  test('its waves are planned again under one approval', async () => {
    const { name, run } = await approvedRun();
    await run.start();
    await arrive(name, flavor(1, 8), { on: 'a' });
    expect(hostsIn(await run.finish(), 'done').sort()).toEqual(['a', 'c']);
    expect(
      await runtime().db.approval.count({ where: { cluster: { name }, state: 'approved' } }),
    ).toBe(1);
  });

  test('an approval that was given without a host does not hold once that is included again', async () => {
    const team = await small();
    const run = await plannedRun(team.name, { hosts: ['a', 'c'] });
    await run.skip('c');
    await team.approve(await askToStartRun(team.asker, team.name, run.id, { moves: 100 }));
    await run.include('c');
    await refused(run.start());
  });

  test('it pauses before a wave that would take more moves', async () => {
    const { name, run } = await approvedRun({}, { moves: 2 });
    await run.start();
    await arrive(name, flavor(1, 8), { on: 'a' });
    expect(await run.finish()).toMatchObject({
      state: 'paused',
      note: expect.stringContaining('3 moves, only 2'),
    });
    expect(await operationsIn(name, { kind: 'migrate' })).toEqual([]);
  });

  test('consent to stop a VM, given after the approval, pauses it', async () => {
    const { name, run } = await approvedRun();
    await run.start();
    await run.amend({ stop: ['a0'] });
    expect((await run.finish()).note).toContain('does not cover stopping a0');
    expect(await operationsIn(name, { kind: 'stop' })).toEqual([]);
  });
});
