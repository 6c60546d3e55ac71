import { describe, expect, test, vi } from 'vitest';
import { describeResize } from '@/lib/capacity/fit-words';
import { hostReport } from '@/lib/capacity/host-report';
import { standInFlavor } from '@/lib/model/stand-in';
import { AWAITING_CONFIRMATION } from '@/lib/model/vm';
import { cluster, flavor, host, pinned, pinnedHost, sharedHost, start } from '@/test/builders';
import { alterHost, end, planFor, removeVm, runOut, solved } from '@/test/plans';
import { at, connected, P2, server } from '@/test/scripted-cloud';
import { ADMIN, reloaded, stateOf, step, store, useRuntime } from '@/test/services';
import { setHostStatus } from '../operations/host-status';
import { runAll } from '../plans/run';
import { listHolds } from '../room/holds';
import { changeCluster } from '../store/cluster-change';
import { answerResize, explainResize, makeRoomToResize, resizeVm } from './resize';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

async function finish(pending) {
  await end(await step(await pending));
}

async function answerTo(name, flavorName, id = 'v') {
  const { refusal, report } = await explainResize(ADMIN, name, id, flavorName);
  return refusal ?? describeResize(report);
}

describe('on the same host', () => {
  function alone(gib, settings) {
    const state = cluster([host('a')], {
      settings,
      flavors: [16, 32, 48].map((size) => flavor(1, size)),
    });
    start(state, flavor(1, gib), { id: 'v' });
    return store(state);
  }

  test.each([
    [32, 's1.48'],
    [48, 's1.32'],
  ])('both sizes count, from %i GiB to %s', async (gib, wanted) => {
    const name = await alone(gib, { resizesOnSameHost: true });
    const { report } = await explainResize(ADMIN, name, 'v', wanted);
    const [{ needed, available }] = report.refusals[0].shortages;
    expect(needed - available).toBe(16 * 1024);
    await expect(resizeVm(ADMIN, name, 'v', { flavor: wanted })).rejects.toThrow(
      'Nothing was sent',
    );
  });

  test("by Nova's default the own host is no candidate", async () => {
    expect(await answerTo(await alone(16), 's1.32')).toContain('allow_resize_to_same_host');
  });

  test.each([
    ['confirm', 32],
    ['revert', 16],
  ])('both are held until %s', async (answer, gib) => {
    const name = await alone(16, { resizesOnSameHost: true });
    const usedGiB = async () => (await reloaded(name)).host('a').used.memoryMiB / 1024;
    const id = resizeVm(ADMIN, name, 'v', { flavor: 's1.32' });
    await id;
    expect(await usedGiB()).toBe(48);
    await finish(id);
    expect(await usedGiB()).toBe(48);
    await finish(answerResize(ADMIN, name, 'v', answer));
    expect(await usedGiB()).toBe(gib);
    expect((await stateOf(name)).vm('v')).toMatchObject({
      claim: null,
      flavor: { name: `s1.${gib}` },
    });
  });
});

describe('an unconfirmed resize', () => {
  async function resized() {
    const state = cluster([pinnedHost('a'), pinnedHost('b')], {
      flavors: [4, 6, 8].map((n) => pinned(n)),
    });
    start(state, pinned(4), { id: 'v', on: 'a' });
    const name = await store(state);
    await finish(resizeVm(ADMIN, name, 'v', { flavor: 'p6.1' }));
    return name;
  }
  const pinsIn = async (name) =>
    (await reloaded(name)).hosts.map(({ cells }) => cells[0].pinCounts.size);

  test.each([
    ['confirm', [0, 6]],
    ['revert', [4, 0]],
  ])('holds the old pins until %s', async (answer, after) => {
    const name = await resized();
    expect(await pinsIn(name)).toEqual([4, 6]);
    const state = await stateOf(name);
    expect(state.trial(() => start(state, pinned(8)))).toBeNull();
    await finish(answerResize(ADMIN, name, 'v', answer));
    expect(await pinsIn(name)).toEqual(after);
    await expect(answerResize(ADMIN, name, 'v', answer)).rejects.toThrow('has no resize to answer');
  });

  test('keeps its former host from being empty', async () => {
    const name = await resized();
    const plan = await planFor(name, { kind: 'drain', hosts: ['a'] });
    expect(plan.result).toMatchObject({
      emptyHosts: [],
      leftVmIds: ['v'],
      blockers: [{ why: 'unconfirmed' }],
    });
    await expect(setHostStatus(ADMIN, { name }, 'a', 'standby')).rejects.toThrow('still has 1 VM');
  });

  test('cannot be confirmed while the former host is down', async () => {
    const name = await resized();
    await alterHost(name, 'a', { status: 'down' });
    await expect(answerResize(ADMIN, name, 'v', 'confirm')).rejects.toThrow(
      'a still holds the former copy of v',
    );
  });

  test('survives a snapshot', async () => {
    expect(await pinsIn(await store(await stateOf(await resized())))).toEqual([4, 6]);
  });
});

describe('the new flavor', () => {
  const small = flavor(4, 1, {}, { diskGiB: 20 });
  function twins(project = {}, more = []) {
    const state = cluster([pinnedHost('a', { cpus: 16 }), sharedHost('b')], {
      flavors: [small, ...more],
      projects: [{ name: 'default', ...project }, { name: 'other' }],
      settings: { flavorClasses: [{ name: 'standard' }, { name: 'gpu', needsGrant: true }] },
    });
    state.put({
      ...start(state, pinned(8, 1, {}, { diskGiB: 80 }), { id: 'v' }),
      bootsFromVolume: true,
    });
    start(state, pinned(8, 1, {}, { diskGiB: 80 }), { id: 'image' });
    return store(state);
  }

  test('alone decides, and a volume need not shrink', async () => {
    const name = await twins();
    expect(await answerTo(name, small.name)).toBe('s4.1 fits on b.');
    expect(await answerTo(name, small.name, 'image')).toContain('has 80 GiB, and cannot shrink');
  });

  test("is not another project's, nor of a class without a grant", async () => {
    const name = await twins({}, [
      flavor(2, 1, {}, { projects: ['other'] }),
      flavor(3, 1, {}, { class: 'gpu' }),
    ]);
    await expect(resizeVm(ADMIN, name, 'v', { flavor: 's2.1' })).rejects.toThrow(
      'private to other projects',
    );
    await expect(resizeVm(ADMIN, name, 'v', { flavor: 's3.1' })).rejects.toThrow(
      'not been granted the gpu class',
    );
  });

  test('is charged to the quota by what it adds', async () => {
    const name = await twins({ quota: { vms: 2, memoryMiB: 3 * 1024 } }, [
      flavor(1, 2),
      flavor(1, 3),
    ]);
    expect(await answerTo(name, 's1.2')).toBe('s1.2 fits on b.');
    expect(await answerTo(name, 's1.3')).toContain('has 1 GiB left, and this needs 2 GiB');
  });
});

async function planned() {
  const state = cluster(
    [...'abc'].map((each) => pinnedHost(each)),
    { flavors: [pinned(2), pinned(8)] },
  );
  start(state, pinned(2), { id: 'v', on: 'a' });
  for (const on of 'bc') start(state, pinned(2), { on });
  const name = await store(state);

  return { name, plan: await solved(name, await makeRoomToResize(ADMIN, name, 'v', 'p8.1')) };
}

const saving = (kind, edit) => (name) =>
  changeCluster(ADMIN, 'configure', { name }, (change) =>
    change.saveItems(kind, change.state.catalog[kind].map(edit)),
  );

test.each([
  ['the VM is deleted', (name) => removeVm(name, 'v')],
  ['the flavor is retired', saving('flavors', (each) => ({ ...each, retired: true }))],
  ['the flavor has grown', saving('flavors', (each) => ({ ...each, memoryMiB: 100_000 }))],
  [
    'the quota is lowered',
    saving('projects', (each) => ({ ...each, quota: { ...each.quota, vcpus: 9 } })),
  ],
])('no room is made or held once %s', async (_what, change) => {
  const { name, plan } = await planned();
  await change(name);
  await expect(runAll(ADMIN, name, plan.id)).rejects.toThrow('the plan does not make the room');
  expect(await listHolds(ADMIN, name)).toEqual([]);
});

test('a simulated resize fails if its destination goes down meanwhile', async () => {
  const { name } = await planned();
  await saving('flavors', (each) => (each.vcpus === 8 ? pinned(4) : each))(name);
  const operation = await step(await resizeVm(ADMIN, name, 'v', { flavor: 'p4.1' }));
  await alterHost(name, operation.targetHost, { status: 'down' });
  await end(operation);
  expect((await stateOf(name)).vm('v')).toMatchObject({ placement: { host: 'a' }, claim: null });
});

test('the former host of a resized VM tells it from the VMs that are there', async () => {
  const { name, plan } = await planned();
  await runAll(ADMIN, name, plan.id);
  await runOut(plan, name);
  await finish(resizeVm(ADMIN, name, 'v', { flavor: 'p8.1' }));

  const state = await stateOf(name);
  expect(state.vm('v').placement.host).not.toBe('a');
  expect(hostReport(state, state.host('a')).answer).toContain(
    'It holds 1 VM, and room for 1 more that is starting, moving or being resized.',
  );
});

test('room is made, held for the VM, and taken by its resize', async () => {
  const { name, plan } = await planned();
  expect(plan.title).toBe('Make room for v as p8.1');
  expect(plan.result.steps).toHaveLength(1);
  await runAll(ADMIN, name, plan.id);
  expect((await runOut(plan, name)).run).toBe('done');
  const held = await stateOf(name);
  expect(held.trial(() => start(held, pinned(8)))).toBeNull();

  await finish(resizeVm(ADMIN, name, 'v', { flavor: 'p8.1', from: 'p2.1' }));
  expect(await listHolds(ADMIN, name)).toEqual([]);
  await expect(resizeVm(ADMIN, name, 'v', { flavor: 'p8.1', from: 'p2.1' })).rejects.toThrow(
    'now has the flavor p8.1',
  );
});

describe('in a real cloud', () => {
  const P4 = pinned(4, 1, {}, { cloudId: 'f4' });
  const formerSize = standInFlavor(P4.name, { PCPU: 2, MEMORY_MB: 1024 }, true);
  const awaiting = (id) =>
    server(id, at('b', [4, 5, 6, 7], 1), {
      flavor: P4,
      cloudState: AWAITING_CONFIRMATION,
      claim: { host: 'a', cells: [], flavor: formerSize },
    });

  test('the pins are read back, and not those that were predicted', async () => {
    const { name, cloud } = await connected({
      actions: true,
      layouts: true,
      parts: { flavors: [P2, P4] },
    });
    const id = await resizeVm(ADMIN, name, 'v', { flavor: P4.name });
    expect((await stateOf(name)).vm('v').claim.cells[0].cell).toBe(0);
    const { placement, cloudState } = awaiting('v');
    cloud.observe.mockResolvedValue({
      state: 'succeeded',
      report: { state: 'running', placement, cloudState },
    });
    await step(id);
    expect((await stateOf(name)).vm('v')).toMatchObject({
      placement,
      flavor: P4,
      claim: { ...at('a', [0, 1]), flavor: P2 },
    });
  });

  test("someone else's resize keeps the pins that were known, and leaves other pins in doubt", async () => {
    const { name, world, sync } = await connected({ layouts: true, parts: { flavors: [P2, P4] } });
    world.vms = [awaiting('v')];
    for (const _ of [1, 2]) await sync();
    expect((await stateOf(name)).vm('v').claim).toMatchObject(at('a', [0, 1]));
    expect((await stateOf(name)).host('a').spec.known).toBe('all');

    world.vms = [awaiting('unseen')];
    await sync();
    expect((await stateOf(name)).host('a')).toMatchObject({
      spec: { known: 'layout' },
      used: { dedicatedCpus: 2 },
    });
  });
});
