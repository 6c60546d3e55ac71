import { describe, expect, test, vi } from 'vitest';
import { MoveRefused } from '@/lib/drivers/driver';
import { HOUR_MS } from '@/lib/model/dates';
import { pinned, vm } from '@/test/builders';
import { advance, planFor, runOut, solved } from '@/test/plans';
import { at, connected, P2, server } from '@/test/scripted-cloud';
import { ADMIN, reloaded, stateOf, step, useRuntime } from '@/test/services';
import { forgetRefusals } from '../operations/refusals';
import { runAll } from '../plans/run';
import { listAttention } from '../queries/attention';
import { listFailures } from '../tickets/failures';
import { lookUp } from '../tickets/look-up';
import { expire } from '../upkeep/expire';
import { migrateVm } from '../vms/move';
import { launchVms } from '../vms/start';
import { listHolds, releaseRoom } from './holds';
import { makeRoomFor } from './make-room';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

const P4 = pinned(4, 1, {}, { cloudId: 'f4' });
const REQUEST = 'req-11111111-2222-4333-8444-555555555555';
const later = (hours) => new Date(Date.now() + hours * HOUR_MS);

function failed(id, vmFlavor = P4) {
  const fault = { message: 'No valid host was found.', at: new Date().toISOString() };
  return { ...vm(id, vmFlavor), cloudId: id, cloudState: 'in error', fault };
}

/** Only node 1 of b has four free CPUs. The connection has no image. */
function nearlyFull(choices = {}) {
  const vms = [
    server('v', at('a', [0, 1])),
    server('w', at('a', [4, 5], 1)),
    server('x', at('b', [0, 1])),
  ];
  const projects = ['default', 'other'].map((name) => ({ name, cloudId: name }));
  return connected({
    actions: true,
    layouts: true,
    choices,
    parts: { vms, projects, flavors: [P2, P4] },
  });
}

describe('room that is held', () => {
  const WANTED = { flavor: P4.name, project: 'default' };

  test("is kept from Headroom's own starts and moves, until it is released", async () => {
    const { name } = await nearlyFull({ image: 'debian' });
    const { hold } = await makeRoomFor(ADMIN, name, WANTED);
    expect((await reloaded(name)).host('b').spec.holds).toHaveLength(1);

    const launch = async () =>
      (await launchVms(ADMIN, name, { name: 'new', flavor: P4.name, project: 'other' }))[0];
    expect(await launch()).toMatchObject({ host: null });
    const onHeldNode = migrateVm(ADMIN, name, 'v', { from: 'a', to: 'b' });
    await expect(onHeldNode).rejects.toMatchObject({
      details: [expect.stringContaining('room is held')],
    });

    await releaseRoom(ADMIN, name, hold.id);
    expect(await launch()).toMatchObject({ host: 'b' });
  });

  test('outlives a sync, and ends when the VM that it is for lands, wherever that is', async () => {
    const { name, world, sync } = await nearlyFull();
    await makeRoomFor(ADMIN, name, WANTED);
    world.vms.push(server('small', at('a', [2, 3])));
    await sync();
    expect(await listHolds(ADMIN, name)).toHaveLength(1);

    world.vms = world.vms.filter(({ id }) => id !== 'w');
    world.vms.push(server('retry', at('a', [4, 5, 6, 7], 1), { flavor: P4 }));
    await sync();
    expect(await listHolds(ADMIN, name)).toEqual([]);
  });

  test('ends at its time', async () => {
    const { name } = await nearlyFull();
    await makeRoomFor(ADMIN, name, { ...WANTED, minutes: 120 });
    await expire(later(1));
    expect(await listHolds(ADMIN, name)).toHaveLength(1);
    await expire(later(2.1));
    expect(await listHolds(ADMIN, name)).toEqual([]);
  });

  test('is held once for a failed request, however often it is asked for', async () => {
    const { name, world, sync } = await nearlyFull();
    world.vms.push(failed('ticket'));
    await sync();
    const ask = () => makeRoomFor(ADMIN, name, { vmId: 'ticket' });
    const [first, second] = await Promise.all([ask(), ask()]);
    expect(second.hold.id).toBe(first.hold.id);
    await expect(makeRoomFor(ADMIN, name, { vmId: 'v' })).rejects.toThrow('has its room on a');
  });

  test.each([
    [false, 1],
    [true, 0],
  ])('is made by a plan that creates no VM; taken meanwhile: %s', async (isTaken, holds) => {
    const { name, cloud, world, sync } = await nearlyFull();
    world.vms.push(server('y', at('b', [4, 5], 1)));
    await sync();
    const { planId } = await makeRoomFor(ADMIN, name, WANTED);
    const plan = await solved(name, planId);
    await runAll(ADMIN, name, planId);
    cloud.observe.mockImplementation(async ({ vm: moving }) => {
      const moved = world.vms.find(({ id }) => id === moving.id);
      const { host, cells } = moved.placement;
      moved.placement = moving.claim;
      if (isTaken) {
        world.vms.push(server('outsider', { host, cells }));
        await sync();
      }
      return { state: 'succeeded' };
    });
    await advance(plan, name);
    await advance(plan, name);
    await sync();
    const ended = await runOut(plan, name);

    expect(cloud.send.mock.calls.map(([{ kind }]) => kind)).toEqual(['migrate']);
    expect(await listHolds(ADMIN, name)).toHaveLength(holds);
    expect(ended.run).not.toBe('running');
  });
});

test('failed requests are grouped by cause, and found by their ids after the server has gone', async () => {
  const { name, world, sync } = await nearlyFull();
  const huge = failed('huge', pinned(2, 500));
  huge.fault.requestId = REQUEST;
  world.vms.push(server('y', at('b', [4, 5], 1)), failed('one'), failed('two'), huge);
  await sync();
  world.vms.pop();
  await sync();

  const { groups } = await listFailures(ADMIN, name);
  expect(
    groups.map(({ label, failures }) => [label, failures.map(({ vmId }) => vmId).sort()]),
  ).toEqual([
    ['NUMA fit', ['one', 'two']],
    ['Memory', [null]],
  ]);
  expect((await lookUp(ADMIN, REQUEST)).hits).toMatchObject([{ kind: 'failure', key: 'huge' }]);
});

test('the Overview counts more failed requests than the list shows', async () => {
  const { name, world, sync } = await nearlyFull();
  world.vms.push(...Array.from({ length: 1005 }, (_, n) => failed(`huge-${n}`, pinned(2, 500))));
  await sync();

  expect((await listFailures(ADMIN, name)).more).toBe(5);
  const { items } = (await listAttention(ADMIN, name)).find(
    ({ kind }) => kind === 'failed-requests',
  );
  expect(items).toMatchObject([
    { title: '1,005 requests found no host in the last 24 hours', text: 'Memory (1,005).' },
  ]);
});

describe('a move that the cloud refuses', () => {
  const movesIn = async (name) =>
    (await planFor(name, { kind: 'drain', hosts: ['a'] })).result.steps
      .map(({ vmId }) => vmId)
      .sort();

  async function refused(scope) {
    const world = await nearlyFull();
    world.cloud.send.mockRejectedValueOnce(new MoveRefused('The CPUs differ.', scope));
    await step(await migrateVm(ADMIN, world.name, 'v', { from: 'a', to: 'b' }));
    await world.sync('full');
    return world.name;
  }

  test.each([
    ['move', ['w']],
    ['hosts', []],
  ])('as a fault of the %s leaves %j to the next plan', async (scope, moved) => {
    expect(await movesIn(await refused(scope))).toEqual(moved);
  });

  test('is tried again after a day, or when someone says so', async () => {
    const name = await refused('hosts');
    await forgetRefusals(ADMIN, name, 'a');
    expect(await movesIn(name)).toEqual(['v', 'w']);

    const other = await refused('hosts');
    await expire(later(25));
    expect((await stateOf(other)).host('a').spec.refusedMoves).toBeUndefined();
  });
});

test('a command waits, unsent and with the reason, while the cloud would refuse it', async () => {
  const { name, cloud } = await nearlyFull();
  cloud.whyWait = vi.fn().mockResolvedValueOnce('Nova counts it there.').mockResolvedValue(null);
  const id = await migrateVm(ADMIN, name, 'v', { from: 'a', to: 'b' });
  expect(await step(id)).toMatchObject({ state: 'queued', error: 'Nova counts it there.' });
  expect(cloud.send).not.toHaveBeenCalled();
  expect(await step(id)).toMatchObject({ state: 'running', error: null });
});
