import { afterEach, describe, expect, test, vi } from 'vitest';
import { range, sum } from '@/lib/model/collections';
import { runtime } from '@/lib/platform/runtime';
import { cluster, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import { endOperations, hostsIn, plannedRun } from '@/test/maintenance';
import { alterHost, alterVm, arrive, removeVm } from '@/test/plans';
import { at, connected, server, totals } from '@/test/scripted-cloud';
import { ADMIN, operationsIn, reloaded, stateOf, step, store, useRuntime } from '@/test/services';
import { deleteHost } from '../inventory/hosts';
import { setHostStatus } from '../operations/host-status';
import { syncCluster } from '../sync/sync-cluster';
import { resumeWork } from '../upkeep/resume-work';
import { resizeVm } from '../vms/resize';
import { startVms } from '../vms/start';
import { advanceMaintenance } from './advance';
import { createRun, startRun } from './control';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();
afterEach(() => vi.useRealTimers());

function later(minutes) {
  vi.useFakeTimers({
    toFake: ['Date'],
    now: Date.now() + 60_000 * minutes,
    shouldAdvanceTime: true,
  });
}

/** Hosts of 64 GiB, each with so many VMs of 16. */
function fleet(vmsByHost, parts, more = () => {}) {
  const state = cluster(
    Object.keys(vmsByHost).map((name) => host(name)),
    parts,
  );
  for (const [on, vms] of Object.entries(vmsByHost))
    for (const n of range(0, vms)) start(state, flavor(1, 16), { id: `${on}${n}`, on });
  more(state);
  return store(state);
}

const statusesOf = async (name) => (await stateOf(name)).hosts.map(({ spec }) => spec.status);
const runningOn = async (name, on) =>
  [...(await stateOf(name)).vms.values()]
    .filter((vm) => vm.state === 'running' && vm.placement?.host === on)
    .map(({ id }) => id);

test('each host is handed over empty and disabled, and returns to service', async () => {
  const name = await fleet({ a: 2, b: 2, c: 1, d: 1 });
  const run = await plannedRun(name, { hosts: [...'abcd'], maxHostsOut: 2, reason: 'CHG-7' });
  expect((await run.view()).answer).toContain('2 waves take 4 hosts out of service');
  expect(await operationsIn(name)).toEqual([]);

  await run.start();
  const ended = await run.finish(async (on) => {
    expect(await runningOn(name, on)).toEqual([]);
    expect((await stateOf(name)).host(on).spec).toMatchObject({
      status: 'maintenance',
      maintenanceReason: 'CHG-7',
    });
    await expect(setHostStatus(ADMIN, { name }, on, 'enabled')).rejects.toThrow('keeps');
  });
  expect(ended).toMatchObject({ state: 'done', isWhole: true, answer: '4 of 4 hosts are done.' });
  expect(await statusesOf(name)).toEqual(Array(4).fill('enabled'));
  const audit = await runtime().db.auditEntry.findMany({
    where: { clusterName: name, action: 'maintenance.hand-over' },
  });
  expect(audit.map(({ actor }) => actor)).toEqual(Array(4).fill(ADMIN.email));
});

test('a review says when the cluster has changed since its waves were planned', async () => {
  const name = await fleet({ a: 2, b: 1 });
  const run = await plannedRun(name, { hosts: ['a'] });
  await plannedRun(name, { hosts: ['b'] });
  expect((await run.view()).isOutdated).toBe(false);

  await arrive(name, flavor(1, 32), { id: 'late', on: 'b' });
  expect(await run.view()).toMatchObject({ isOutdated: true, leftOut: [] });
  expect(await run.amend({})).toMatchObject({ isOutdated: false, leftOut: [{ host: 'a' }] });
});

test('a skip can be taken back until the run begins', async () => {
  const name = await fleet({ a: 1, b: 1, c: 0 });
  const run = await plannedRun(name, { hosts: [...'abc'] });
  const hostsOf = ({ waves }) => waves.flatMap(({ hosts }) => hosts).sort();
  await run.skip('a');
  expect(hostsOf(await run.skip('b'))).toEqual(['c']);
  expect(hostsOf(await run.include('a'))).toEqual(['a', 'c']);
  await expect(run.include('a')).rejects.toThrow('a has not been skipped.');

  await run.start();
  await expect(run.include('b')).rejects.toThrow('The run has begun');
  expect((await run.finish()).answer).toBe('2 of 3 hosts are done. b was skipped.');
});

test('a host that does not come back pauses the run, and no timer releases the next', async () => {
  const name = await fleet({ a: 0, b: 3, c: 3 });
  const run = await plannedRun(name, { hosts: [...'abc'] });
  expect(hostsIn(await run.start(), 'handed-over')).toEqual(['a']);
  await alterHost(name, 'a', { status: 'down' });
  await run.done('a');

  later(29);
  expect((await run.proceed()).state).toBe('running');
  later(2);
  expect((await run.proceed()).note).toContain('a did not come back in 30 minutes');
  later(600);
  await reloaded(name);
  await resumeWork();
  expect(await run.proceed()).toMatchObject({ state: 'paused', turns: [{ host: 'a' }] });

  await run.skip('a');
  const rest = await run.start();
  expect(rest.state).toBe('paused');
  expect(rest.leftOut.map((each) => each.host)).toEqual(['b', 'c']);
  expect(await statusesOf(name)).toEqual(['down', 'enabled', 'enabled']);
});

test.each(['openstack', 'ovirt'])(
  "on %s a bound VM is off for its host's turn alone",
  async (platform) => {
    const hostAffinity = { rule: 'must', hosts: ['a'] };
    const name = await fleet({ a: 1, b: 1, c: 0, f: 0 }, { settings: { platform } }, (state) => {
      start(state, flavor(1), { id: 'licence', on: 'a', hostAffinity });
      state.put({
        ...start(state, flavor(1), { id: 'asleep', on: 'a', hostAffinity }),
        state: 'stopped',
      });
      start(state, flavor(1), { id: 'fixed', on: 'f', movable: false });
    });
    const run = await plannedRun(name, { hosts: [...'abc'] });
    const licence = (await run.view()).blockers.find(({ vmId }) => vmId === 'licence');
    expect(licence).toMatchObject({
      canMoveCold: false,
      canStay: true,
      why: expect.stringContaining('VM-to-host affinity'),
    });

    expect((await run.amend({ stop: ['licence', 'asleep', 'fixed'] })).leftOut).toEqual([]);
    await run.start();
    const statesIn = async () => {
      const state = await stateOf(name);
      return ['licence', 'asleep', 'fixed'].map((id) => state.vm(id).state);
    };
    const ended = await run.finish(async (on) => {
      expect(await statesIn()).toEqual([on === 'a' ? 'stopped' : 'running', 'stopped', 'running']);
    });
    expect(ended.isWhole).toBe(true);
    expect(await statesIn()).toEqual(['running', 'stopped', 'running']);
    expect(await runningOn(name, 'a')).toContain('licence');
  },
);

describe('a stopped VM whose start is lost in a crash', () => {
  const startsIn = (name) => operationsIn(name, { kind: 'start' });

  async function pausedAfter(lostStarts) {
    const name = await fleet({ a: 1, b: 0 });
    async function work() {
      if ((await startsIn(name)).length <= lostStarts) {
        const where = { cluster: { name }, kind: 'start', state: 'queued' };
        await runtime().db.operation.updateMany({ where, data: { state: 'sending' } });
      }
      return endOperations(name);
    }
    const run = await plannedRun(name, { hosts: ['a', 'b'], stopVmIds: ['a0'] }, { work });
    await run.start();
    expect(await run.finish()).toMatchObject({
      state: 'paused',
      note: 'a0 could not be started again. Resume tries once more.',
    });
    expect(await statusesOf(name)).toEqual(['enabled', 'enabled']);
    return { name, run };
  }

  test('waits for Resume, however long, and then starts', async () => {
    const { name, run } = await pausedAfter(1);
    later(600);
    expect((await run.proceed()).note).toContain('Resume tries once more');
    expect(await startsIn(name)).toHaveLength(1);

    await run.start();
    const ended = await run.finish();
    expect(ended).toMatchObject({ state: 'done', isWhole: true });
    expect(ended.turns.filter((turn) => turn.restartFailed)).toEqual([]);
    expect(await runningOn(name, 'a')).toEqual(['a0']);
  });

  test('is given up and named after a second failure', async () => {
    const { name, run } = await pausedAfter(2);
    await run.start();
    expect(await startsIn(name)).toHaveLength(2);
    expect((await run.view()).answer).toBe('2 of 2 hosts are done. a0 could not be started again.');
  });

  test('may be started by hand', async () => {
    const { name, run } = await pausedAfter(1);
    await startVms(ADMIN, name, ['a0']);
    expect(hostsIn(await run.proceed(), 'done')).toContain('a');
    expect(await startsIn(name)).toHaveLength(2);
  });

  test('does not have the run reopen a host that someone has closed since', async () => {
    const { name, run } = await pausedAfter(1);
    await setHostStatus(ADMIN, { name }, 'a', 'maintenance');
    await run.start();
    await run.finish();
    expect(await statusesOf(name)).toEqual(['maintenance', 'enabled']);
  });

  test('stays off if its host is skipped', async () => {
    const { name, run } = await pausedAfter(1);
    const { turns } = await run.skip('a');
    expect(turns.find((turn) => turn.host === 'a').note).toBe(
      `${ADMIN.email} skipped it. The run does not start a0 again.`,
    );
    expect(await startsIn(name)).toHaveLength(1);
  });
});

test('versions are read again after each host, and a VM is not sent back to an older one', async () => {
  const name = await fleet({ a: 0, b: 1, c: 1 });
  for (const each of 'abc') await alterHost(name, each, { hypervisorVersion: 7_000_000 });
  const run = await plannedRun(name, { hosts: [...'abc'] });
  await run.start();
  await alterHost(name, 'b', { hypervisorVersion: 9_000_000 });
  const paused = await run.finish();
  expect(paused).toMatchObject({ state: 'paused', blockers: [{ vmId: 'b0', canMoveCold: true }] });

  await run.amend({ cold: ['b0'] });
  await run.start();
  expect((await run.finish()).isWhole).toBe(true);
  expect(await operationsIn(name, { vmId: 'b0' })).toMatchObject([{ cold: true }]);
});

describe('while a host is handed over', () => {
  async function handedOver() {
    const name = await fleet({ a: 1, b: 0 }, { flavors: [flavor(2)] });
    const run = await plannedRun(name, { hosts: ['a'], stopVmIds: ['a0'] });
    expect(hostsIn(await run.start(), 'handed-over')).toEqual(['a']);
    return { name, run };
  }

  test('Headroom neither starts nor resizes a VM there', async () => {
    const { name } = await handedOver();
    const refusal = 'keeps a out of service';
    await expect(startVms(ADMIN, name, ['a0'], true)).rejects.toThrow(refusal);
    await expect(resizeVm(ADMIN, name, 'a0', { flavor: 's2.1' })).rejects.toThrow(refusal);
  });

  test('a VM that someone else starts there pauses the run, once', async () => {
    const { name, run } = await handedOver();
    await alterVm(name, 'a0', { state: 'running' });
    const note = expect.stringContaining('now runs a0');
    expect(await run.proceed()).toMatchObject({ state: 'paused', note, turns: [{ note }] });
    expect(await run.start()).toMatchObject({ state: 'running', turns: [{ note }] });
  });

  test('it is skipped if it leaves the cluster', async () => {
    const { name, run } = await handedOver();
    await removeVm(name, 'a0');
    await deleteHost(ADMIN, name, 'a');
    expect(await run.proceed()).toMatchObject({ state: 'done', turns: [{ phase: 'skipped' }] });
  });
});

test('it keeps to its start time and its window', async () => {
  vi.useFakeTimers({
    toFake: ['Date'],
    now: new Date('2031-06-02T08:00Z'),
    shouldAdvanceTime: true,
  });
  const name = await fleet({ a: 0, b: 0 });
  const window = { from: '22:00', until: '23:00' };
  const run = await plannedRun(name, {
    hosts: [...'ab'],
    window,
    timeZone: 'Asia/Tokyo',
    startAt: '2031-06-03T00:00:00Z',
    patienceMinutes: 600,
  });
  expect((await run.start()).answer).toContain('It waits until Tue 2031-06-03 22:00 (Asia/Tokyo).');
  later(5 * 60 + 5);
  expect((await run.proceed()).turns).toEqual([]);
  later(24 * 60);
  const [first] = hostsIn(await run.proceed(), 'handed-over');
  later(45);
  // Ten minutes are left, and a wave takes twenty.
  expect((await run.done(first)).answer).toBe(
    '1 of 2 hosts is done. It waits until Wed 2031-06-04 22:00 (Asia/Tokyo).',
  );
});

test("one project's VMs move one at a time, and others' beside them", async () => {
  const parts = {
    projects: [{ name: 'default' }, { name: 'other' }],
    settings: { planning: { perHost: 9 } },
  };
  const name = await fleet({ a: 3, b: 0, c: 0 }, parts);
  await alterVm(name, 'a2', { project: 'other' });
  const atOnce = [];
  async function work() {
    atOnce.push((await operationsIn(name, { finishedAt: null })).length);
    return endOperations(name);
  }
  const run = await plannedRun(name, { hosts: ['a'], maxMovesPerProject: 1 }, { work });
  await run.start();
  expect([Math.max(...atOnce), sum(atOnce, (n) => n)]).toEqual([2, 3]);
});

test('a paused run still brings a host back, and a cancelled one reopens those it was emptying', async () => {
  const name = await fleet({ a: 0, b: 2, c: 0 });
  const run = await plannedRun(name, { hosts: [...'ab'] });
  await run.start();
  await run.pause();
  expect(hostsIn(await run.done('a'), 'done')).toEqual(['a']);
  expect(await statusesOf(name)).toEqual(Array(3).fill('enabled'));

  await startRun(ADMIN, name, run.id);
  await advanceMaintenance(run.id);
  expect(await statusesOf(name)).toContain('maintenance');
  const other = await createRun(ADMIN, name, { reason: 'Other', hosts: ['c'] });
  await advanceMaintenance(other);
  await expect(startRun(ADMIN, name, other)).rejects.toThrow('"Patch" has to end first');
  expect(await run.cancel()).toMatchObject({ state: 'cancelled', endedAt: expect.any(Date) });
  expect(await statusesOf(name)).toEqual(Array(3).fill('enabled'));
});

test('a destination that keeps failing is left out, and where all do, the run pauses', async () => {
  const failing = (failingHosts) =>
    fleet({ a: 3, b: 1, c: 0 }, { settings: { simulation: { failingHosts } } });
  const name = await failing(['b']);
  expect(hostsIn(await (await plannedRun(name, { hosts: ['a'] })).start(), 'handed-over')).toEqual([
    'a',
  ]);

  const hopeless = await (await plannedRun(await failing(['b', 'c']), { hosts: ['a'] })).start();
  expect(hopeless.state).toBe('paused');
  expect(hostsIn(hopeless, 'handed-over')).toEqual([]);
});

test('it waits for Nova to recount a NUMA node, and does not pause for that', async () => {
  const state = cluster([pinnedHost('a'), pinnedHost('b')]);
  start(state, pinned(2), { on: 'a' });
  const name = await store(state);
  const run = await plannedRun(name, { hosts: ['a'] });
  await alterHost(name, 'b', { assumed: ['node-use'] });
  expect(await run.start()).toMatchObject({ state: 'running', turns: [] });
  await alterHost(name, 'b', { assumed: [] });
  later(1);
  expect(hostsIn(await run.proceed(), 'handed-over')).toEqual(['a']);
});

test('room for a host failure is checked again before a hand-over', async () => {
  const name = await fleet({ a: 1, b: 1, c: 1 });
  const run = await plannedRun(name, { hosts: ['a'], failureReserve: true });
  await startRun(ADMIN, name, run.id);
  await advanceMaintenance(run.id);
  for (const id of ['x', 'y']) await arrive(name, flavor(1, 16), { id });
  expect((await run.proceed()).note).toBe(
    'No host can be out and still leave room for the failure of another.',
  );
  expect(await statusesOf(name)).toEqual(Array(3).fill('enabled'));
});

describe('in a real cloud', () => {
  async function cloudRun(request = {}) {
    const live = await connected({ actions: true, layouts: true });
    const { name, id, cloud, world } = live;
    cloud.setHostStatus.mockImplementation(async (on, status, reason) => {
      world.hosts = world.hosts.map((each) =>
        each.name === on
          ? totals(on, { status: status === 'enabled' ? status : 'disabled' })
          : each,
      );
      world.disabledHosts = status === 'enabled' ? [] : [{ name: on, reason, answers: true }];
      return status;
    });
    cloud.observe.mockImplementation(async ({ vm }) => {
      world.vms = world.vms.map((each) =>
        each.id === vm.id ? { ...each, placement: vm.claim } : each,
      );
      return { state: 'succeeded' };
    });
    async function work() {
      const unfinished = await operationsIn(name, { finishedAt: null });
      for (const each of unfinished) await step(each.id);
      const { wanted } = await runtime().db.connection.findUnique({ where: { clusterId: id } });
      if (wanted) await syncCluster(id).catch(() => {});
      return unfinished.length > 0 || wanted !== null;
    }
    return { ...live, run: await plannedRun(name, { hosts: ['a'], ...request }, { work }) };
  }

  test('a VM that nobody had heard of is moved before the hand-over', async () => {
    const { name, run, world, cloud } = await cloudRun();
    await startRun(ADMIN, name, run.id);
    cloud.send.mockImplementationOnce(async () => {
      world.vms.push(server('late', at('a', [2, 3])));
      return 'receipt';
    });
    expect(hostsIn(await run.proceed(), 'handed-over')).toEqual(['a']);
    expect(world.vms.map(({ placement }) => placement.host)).toEqual(['b', 'b']);
    expect(cloud.setHostStatus.mock.calls).toEqual([['a', 'maintenance', 'Patch']]);
  });

  test('nothing is handed over while the cloud cannot be read', async () => {
    const { name, run, cloud } = await cloudRun();
    await startRun(ADMIN, name, run.id);
    cloud.send.mockImplementationOnce(async () => {
      cloud.read.mockRejectedValue(new Error('Nova does not answer.'));
      return 'receipt';
    });
    expect(await run.proceed()).toMatchObject({
      turns: [{ phase: 'emptying', vms: 0 }],
      readError: 'Nova does not answer.',
    });
  });

  test('health is read from the cloud, whoever says that the host is done', async () => {
    const { run, cloud } = await cloudRun();
    await run.start();
    cloud.answersSince.mockResolvedValue(false);
    expect(hostsIn(await run.done('a'), 'checking')).toEqual(['a']);
    cloud.answersSince.mockResolvedValue(true);
    expect((await run.proceed()).state).toBe('done');
  });

  test('a VM that came while the host was worked on is named, though no sync had seen it', async () => {
    const { run, world } = await cloudRun();
    await run.start();
    world.vms.push(server('late', at('a', [2, 3])));
    await run.done('a');
    expect((await run.proceed()).turns).toMatchObject([
      { note: expect.stringContaining('came back with late') },
    ]);
  });

  test('a host that someone else disables meanwhile is not called back in service', async () => {
    const { run, world, sync } = await cloudRun();
    await run.start();
    world.disabledHosts[0].reason = 'Bad DIMM';
    await sync();
    expect(await run.finish()).toMatchObject({
      isWhole: false,
      answer: expect.stringContaining('Someone else has disabled a'),
    });
  });

  test('a host that someone else had disabled stays so', async () => {
    const { run, cloud, world } = await cloudRun();
    world.hosts[0] = totals('a', { status: 'disabled' });
    await run.start();
    expect((await run.finish()).isWhole).toBe(true);
    expect(cloud.setHostStatus).not.toHaveBeenCalled();
  });
});

test.each([
  [{}, 'Choose the hosts by name, aggregate, zone or trait.'],
  [{ hosts: ['z'] }, 'no host named z'],
  [{ hosts: ['a'], trait: 'CUSTOM_X' }, 'No host matches'],
  [{ hosts: ['a'], timeZone: 'Mars/Base' }, 'Enter a time zone'],
  [{ hosts: ['a'], reason: 'Headroom: standby' }, 'kept for the marks'],
])('%j is refused', async (request, message) => {
  await expect(
    createRun(ADMIN, await fleet({ a: 0 }), { reason: 'Patch', ...request }),
  ).rejects.toThrow(message);
});
