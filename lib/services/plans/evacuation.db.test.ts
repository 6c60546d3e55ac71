import { describe, expect, test, vi } from 'vitest';
import { describeNow } from '@/lib/planner/run/outcome';
import { runtime } from '@/lib/platform/runtime';
import { cluster, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import { advance, alterHost, end, planFor, runOut } from '@/test/plans';
import { connected, totals } from '@/test/scripted-cloud';
import { ADMIN, operationsIn, stateOf, step, store, useRuntime } from '@/test/services';
import { confirmHostOff } from '../operations/fence';
import { setHostStatus } from '../operations/host-status';
import { viewDeadHost } from '../queries/dead-host';
import { viewFindings } from '../queries/findings';
import { createPlan } from './create';
import { runAll, runStep } from './run';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

const EVACUATE = { kind: 'evacuate', host: 'a' };

/** Host a has died. Its VMs boot from volumes unless they say otherwise. */
async function died(hosts, vms, parts) {
  const state = cluster(hosts, parts);
  for (const [id, { size = flavor(1, 16), on = 'a', ...fields }] of Object.entries(vms))
    state.put({ ...start(state, size, { id, on }), bootsFromVolume: true, ...fields });
  const name = await store(state);
  await alterHost(name, 'a', { status: 'down' });
  return name;
}

const THREE = [...'abc'].map((name) => host(name));
const evacuated = ({ result }) =>
  result.steps
    .filter(({ kind }) => kind === 'evacuate')
    .map(({ vmId }) => vmId)
    .sort();
const blockersOf = ({ result }) =>
  Object.fromEntries(result.blockers.map(({ vmId, why }) => [vmId, why]));

async function carryOut(name, plan) {
  await confirmHostOff(ADMIN, name, 'a', 'person');
  await runAll(ADMIN, name, plan.id);
  return runOut(plan, name);
}

describe('a silent host', () => {
  test('has nothing restarted until someone confirms that it is off', async () => {
    const name = await died(THREE, { one: {}, two: {} });
    const plan = await planFor(name, EVACUATE);
    const refusal = 'Nothing restarts until it is confirmed that a is off';
    await expect(runAll(ADMIN, name, plan.id)).rejects.toThrow(refusal);
    await expect(runStep(ADMIN, name, plan.id, 0)).rejects.toThrow(refusal);
    expect(await operationsIn(name)).toEqual([]);

    expect(await carryOut(name, plan)).toMatchObject({
      run: 'done',
      ending: { outcome: 'reached' },
    });
    expect((await operationsIn(name, { vmId: { not: null } })).map(({ kind }) => kind)).toEqual([
      'evacuate',
      'evacuate',
    ]);
    const entry = await runtime().db.auditEntry.findFirst({
      where: { clusterName: name, action: 'host.fence' },
    });
    expect(entry.summary).toBe(`${ADMIN.email} confirmed that a is off`);
  });

  test('has its plan withdrawn if it answers, and needs a new confirmation if it falls silent again', async () => {
    const name = await died(THREE, { one: {} });
    const plan = await planFor(name, EVACUATE);
    await confirmHostOff(ADMIN, name, 'a', 'person');
    await alterHost(name, 'a', { status: 'enabled' });
    await expect(runAll(ADMIN, name, plan.id)).rejects.toThrow(
      'a answers again, so the plan is withdrawn',
    );
    await expect(confirmHostOff(ADMIN, name, 'a', 'person')).rejects.toThrow('a is not down');
    await alterHost(name, 'a', { status: 'down' });
    await expect(runAll(ADMIN, name, plan.id)).rejects.toThrow('Nothing restarts');
  });

  test('is not sent a step that was queued before it answered', async () => {
    const name = await died(THREE, { one: {} });
    const plan = await planFor(name, EVACUATE);
    await confirmHostOff(ADMIN, name, 'a', 'person');
    const id = await runStep(ADMIN, name, plan.id, 0);
    await alterHost(name, 'a', { status: 'maintenance' });
    expect(await step(id)).toMatchObject({ state: 'failed', sentAt: null });
  });
});

test('a fence that cannot answer asks for a person, and a sync ends a confirmation', async () => {
  const { name, cloud, world, sync } = await connected({ actions: true });
  world.hosts = [totals('a', { status: 'down' }), totals('b')];
  await sync();
  const { findings } = await viewFindings(ADMIN, name);
  expect(findings.find(({ id }) => id === 'vms-on-down-host').severity).toBe('serious');

  cloud.fence.mockRejectedValueOnce(new Error('The power webhook did not answer in time.'));
  await expect(confirmHostOff(ADMIN, name, 'a', 'webhook')).rejects.toThrow(
    'Make sure of it yourself',
  );
  expect((await viewDeadHost(ADMIN, name, 'a')).fence).toBeNull();

  await confirmHostOff(ADMIN, name, 'a', 'webhook');
  await sync();
  expect((await viewDeadHost(ADMIN, name, 'a')).fence.by).toBe('The power webhook');
  world.hosts[0].status = 'maintenance';
  await sync();
  expect((await stateOf(name)).host('a').spec.fence).toBeUndefined();
});

test('each VM comes back as it was, or is named', async () => {
  const size = flavor(1, 4);
  const name = await died(THREE, {
    volume: { size },
    stopped: { size, state: 'stopped' },
    paused: { size, cloudState: 'paused' },
    local: { size: flavor(1, 4, {}, { diskGiB: 40 }), bootsFromVolume: undefined },
    ephemeral: { size: flavor(1, 4, {}, { ephemeralGiB: 10 }) },
  });
  const plan = await planFor(name, EVACUATE);
  expect(blockersOf(plan)).toEqual({
    paused: 'refused-state',
    local: 'local-disk',
    ephemeral: 'local-disk',
  });
  const ended = await carryOut(name, plan);
  expect(ended.ending.outcome).toBe('in-part');
  expect(ended.runNote).toContain('ephemeral, local and paused are still on a.');
  const state = await stateOf(name);
  expect(['volume', 'stopped'].map((id) => state.statusOf(state.vm(id)))).toEqual([
    'running',
    'stopped',
  ]);

  expect(evacuated(await planFor(name, { ...EVACUATE, rebuild: ['local'] }))).toEqual(['local']);
});

test('a host that returns keeps its unsent VMs, and the one under way is followed to its end', async () => {
  const vms = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`vm${n}`, { size: flavor(1, 8) }]));
  const name = await died(THREE, vms, { settings: { planning: { perCluster: 1 } } });
  const plan = await planFor(name, EVACUATE);
  await confirmHostOff(ADMIN, name, 'a', 'person');
  await runAll(ADMIN, name, plan.id);
  for (const _ of [1, 2, 3]) await end((await advance(plan, name))[0]);
  await advance(plan, name);

  await alterHost(name, 'a', { status: 'maintenance' });
  await expect(setHostStatus(ADMIN, { name }, 'a', 'enabled')).rejects.toThrow(
    'is being evacuated',
  );
  const ended = await runOut(plan, name);
  expect(ended.run).toBe('cancelled');
  expect(ended.runNote).toContain('4 of 5 steps done, and 1 not sent');
  const { hosts } = await stateOf(name);
  expect([hosts[0].used.vms, hosts[1].used.vms + hosts[2].used.vms]).toEqual([1, 4]);
});

test('room is made first, on the NUMA node that needs it', async () => {
  const hosts = [...'abc'].map((name) => pinnedHost(name));
  const name = await died(hosts, {
    big: { size: pinned(8) },
    b1: { size: pinned(2), on: 'b' },
    c1: { size: pinned(2), on: 'c' },
  });
  const plan = await planFor(name, EVACUATE);
  expect(plan.result.steps).toMatchObject([
    { kind: 'migrate' },
    { kind: 'evacuate', waitsFor: [0] },
  ]);
  expect(describeNow(plan)).toContain('1 VM gets a new host, once 1 move has made room.');
  expect((await carryOut(name, plan)).run).toBe('done');
});

test('where not all fit, the highly available come first, and a small VM still gets the rest', async () => {
  const name = await died(
    [host('a', { gib: 256 }), host('b', { gib: 36 })],
    {
      plain: {},
      huge: { size: flavor(1, 64), highlyAvailable: true },
      ha1: { highlyAvailable: true, project: 'z' },
      ha2: { highlyAvailable: true },
      tiny: { size: flavor(1, 4) },
    },
    { projects: [{ name: 'default' }, { name: 'z' }] },
  );
  const plan = await planFor(name, EVACUATE);
  expect(evacuated(plan)).toEqual(['ha1', 'ha2', 'tiny']);
  expect(blockersOf(plan)).toEqual({ huge: 'no-destination', plain: 'no-room-left' });
  const { vms } = await viewDeadHost(ADMIN, name, 'a');
  expect(vms.map(({ id }) => id)).toEqual(['ha1', 'ha2', 'huge', 'plain', 'tiny']);
});

test('a full quota stops no evacuation, and an affinity group does', async () => {
  const name = await died(
    THREE,
    { free: {}, bound: { group: 'pair' } },
    {
      projects: [{ name: 'default', quota: { vms: 2 } }],
      groups: [{ name: 'pair', policy: 'affinity' }],
    },
  );
  const plan = await planFor(name, EVACUATE);
  expect([evacuated(plan), blockersOf(plan)]).toEqual([['free'], { bound: 'no-destination' }]);
});

test('on oVirt it is unavailable, with the reason', async () => {
  const name = await died(THREE, { one: {} }, { settings: { platform: 'ovirt' } });
  await expect(createPlan(ADMIN, name, { goal: EVACUATE })).rejects.toThrow(
    'oVirt restarts highly available VMs itself',
  );
  await expect(confirmHostOff(ADMIN, name, 'a', 'person')).rejects.toThrow('oVirt restarts');
});
