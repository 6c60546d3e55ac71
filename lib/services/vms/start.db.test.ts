import { expect, test, vi } from 'vitest';
import { range } from '@/lib/model/collections';
import { heldCpus } from '@/lib/model/vm';
import { cluster, flavor, host, pinned, pinnedHost, policy, start, vm } from '@/test/builders';
import { ADMIN, reloaded, settle, stateOf, store, useRuntime } from '@/test/services';
import { makeRoom } from '../plans/make-room';
import { runStep } from '../plans/run';
import { viewPlan } from '../plans/view';
import { viewDecision } from './decisions';
import { deleteVm } from './lifecycle';
import { migrateVm } from './move';
import { launchVms, startVms } from './start';

useRuntime({ jobs: true });

const newVm = (name, flavorName, rest) => ({
  name,
  flavor: flavorName,
  project: 'default',
  ...rest,
});

test('fifty starts at once for the last ten slots give ten VMs, and no CPU is pinned twice', async () => {
  const hosts = range(0, 5).map((index) => pinnedHost(`h${index}`, { nodes: 2, cpus: 6 }));
  const name = await store(cluster(hosts, { flavors: [pinned(4)] }));
  const results = await Promise.all(
    range(0, 50).map((index) => launchVms(ADMIN, name, newVm(`v${index}`, 'p4.1'))),
  );
  expect(results.flat().filter((result) => result.host)).toHaveLength(10);

  await settle(name);
  const vms = [...(await reloaded(name)).vms.values()];
  expect(vms.map((each) => each.state)).toEqual(Array(10).fill('running'));
  const cpus = vms.flatMap(({ placement }) =>
    heldCpus(placement).map((cpu) => `${placement.host}/${cpu}`),
  );
  expect(new Set(cpus).size).toBe(40);
});

test('concurrent starts cannot pass an entitlement quota', async () => {
  const name = await store(
    cluster([host('a')], {
      flavors: [flavor(2)],
      settings: { entitlementLevels: { default: 0.25 } },
      projects: [{ name: 'default', quota: { entitlementUnits: 1.5 } }],
    }),
  );
  const results = await Promise.all(
    range(0, 10).map((index) => launchVms(ADMIN, name, newVm(`v${index}`, 's2.1'))),
  );
  expect(results.flat().filter((result) => result.host)).toHaveLength(3);
});

test('case 14: of two anti-affine VMs sent to one host at once, exactly one is accepted', async () => {
  const state = cluster([host('a'), host('b'), host('c')], {
    groups: [{ name: 'db', policy: 'anti-affinity' }],
  });
  start(state, flavor(1), { id: 'db1', on: 'a', group: 'db' });
  start(state, flavor(1), { id: 'db2', on: 'b', group: 'db' });
  const name = await store(state);
  const outcomes = await Promise.allSettled([
    migrateVm(ADMIN, name, 'db1', { from: 'a', to: 'c' }),
    migrateVm(ADMIN, name, 'db2', { from: 'b', to: 'c' }),
  ]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(outcomes.find(({ reason }) => reason).reason.details).toEqual([
    expect.stringContaining('members of db'),
  ]);
});

test('stopped VMs that start together are placed jointly', async () => {
  const vms = [...['A', 'B', 'C'].map((id) => vm(id, flavor(1, 1))), vm('D', flavor(1, 3))];
  const hosts = [host('h1', { gib: 4 }), host('h2', { gib: 4 })];
  const name = await store(cluster(hosts, { vms, policy: policy([], { weighers: { ram: 1 } }) }));
  await startVms(ADMIN, name, ['A', 'B', 'C', 'D']);
  await settle(name);
  expect((await stateOf(name)).hosts.map((each) => each.used.memoryMiB)).toEqual([3072, 3072]);
});

test('several new VMs are created only if all of them fit', async () => {
  const name = await store(cluster([pinnedHost('a')], { flavors: [pinned(4)] }));
  await expect(launchVms(ADMIN, name, newVm('v', 'p4.1'), 3)).rejects.toThrow(
    'Only 2 of the 3 VMs fit',
  );
  expect((await stateOf(name)).vms.size).toBe(0);
  expect((await launchVms(ADMIN, name, newVm('v', 'p4.1'), 2)).map(({ vmName }) => vmName)).toEqual(
    ['v-1', 'v-2'],
  );
});

test('every decision is stored with its reasons, a refusal too', async () => {
  const name = await store(cluster([pinnedHost('a', { cpus: 6 })], { flavors: [pinned(4)] }));
  const [placed] = await launchVms(ADMIN, name, newVm('first', 'p4.1'));
  const [refused] = await launchVms(ADMIN, name, newVm('second', 'p4.1'));
  expect((await viewDecision(ADMIN, name, placed.decisionId)).report).toMatchObject({
    slots: 1,
    placement: { host: 'a' },
  });
  const { report } = await viewDecision(ADMIN, name, refused.decisionId);
  expect(report.refusals[0].shortages[0]).toMatchObject({
    rule: 'dedicated-cpus',
    needed: 4,
    available: 2,
  });
});

test('a priority that contradicts the flavor creates nothing', async () => {
  const name = await store(cluster([host('a')], { flavors: [flavor(1)] }));
  await expect(
    launchVms(ADMIN, name, newVm('v', 's1.1', { priority: 'high' })),
  ).rejects.toMatchObject({ field: 'priority' });
  expect((await stateOf(name)).vms.size).toBe(0);
});

/** Two half-full hosts, and a solved plan that lets a VM of a whole host start. */
async function plannedCluster() {
  const state = cluster([pinnedHost('a'), pinnedHost('b')], { flavors: [pinned(8)] });
  start(state, pinned(4), { on: 'a' });
  start(state, pinned(4), { on: 'b' });
  const name = await store(state);
  const id = await makeRoom(ADMIN, name, { newVm: newVm('big', 'p8.1') });
  const { result } = await vi.waitUntil(
    async () => {
      const plan = await viewPlan(ADMIN, name, id);
      return (plan.result || plan.error) && plan;
    },
    { timeout: 60_000, interval: 200 },
  );
  return { name, id, result };
}

test('asking twice leaves one VM waiting, and deleting it ends the plan', async () => {
  const { name, id, result } = await plannedCluster();
  await makeRoom(ADMIN, name, { newVm: newVm('big', 'p8.1') });
  expect((await stateOf(name)).vms.size).toBe(3);

  await deleteVm(ADMIN, name, result.steps[1].vmId);
  await settle(name);
  await expect(runStep(ADMIN, name, id, 0)).rejects.toThrow(
    'Step 2 is no longer possible. Its VM has been deleted.',
  );
});

test('make room plans in a worker, and its steps run only in order and only once', async () => {
  const { name, id, result } = await plannedCluster();
  expect(result.steps.map(({ kind }) => kind)).toEqual(['migrate', 'start']);

  await expect(runStep(ADMIN, name, id, 1)).rejects.toThrow('Waits for step 1.');
  await runStep(ADMIN, name, id, 0);
  await settle(name);
  await expect(runStep(ADMIN, name, id, 0)).rejects.toThrow('This step is done.');
  await runStep(ADMIN, name, id, 1);
  await settle(name);
  expect((await stateOf(name)).hosts.map((each) => each.used.dedicatedCpus)).toEqual([8, 8]);
});
