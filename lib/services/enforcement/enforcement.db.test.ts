import { expect, test, vi } from 'vitest';
import { TO_ENFORCE } from '@/lib/capacity/enforcement/proposal';
import { proposeFor } from '@/lib/capacity/enforcement/rules';
import { ENTITLEMENT_CLASS } from '@/lib/model/enforcement';
import { runtime } from '@/lib/platform/runtime';
import { flavor, sharedHost, vm } from '@/test/builders';
import { applyTo, withProvider } from '@/test/enforcement';
import { connected } from '@/test/scripted-cloud';
import { ADMIN, useRuntime } from '@/test/services';
import { changeCluster } from '../store/cluster-change';
import { readCluster } from '../store/read-cluster';
import { applyEnforcement } from './apply';
import { enforceRule, listRules, reviewRule } from './review';
import { subjectOf } from './stored';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

const RULE = 'entitlement';
const SMALL = flavor(2, 1, {}, { cloudId: 'f1' });

function server(id, itsFlavor, host) {
  const placement = { host, cells: [] };
  return { ...vm(id, itsFlavor), state: 'running', placement, cloudId: id, publicIp: false };
}

async function cloudWithLevels({ actions = true } = {}) {
  const hosts = [sharedHost('a'), sharedHost('b')].map(withProvider);
  const parts = { hosts, flavors: [SMALL], vms: [server('older', SMALL, 'a')] };
  const site = await connected({ actions, parts });
  const { name, id, cloud, world } = site;
  world.hosts = hosts;
  cloud.catalog.apply.mockImplementation(async (change) => applyTo(world, change));
  await changeCluster(ADMIN, 'configure', { name }, (change) =>
    change.saveCluster({
      ...change.state.catalog.cluster,
      settings: { ...change.state.settings, entitlementLevels: { default: 1 } },
    }),
  );

  const job = async () => {
    await site.sync();
    await applyEnforcement(id);
  };
  await job();
  return {
    ...site,
    job,
    status: async () => (await listRules(ADMIN, name)).rules.find(({ rule }) => rule === RULE),
    reserved: () => world.hosts.map(({ provider }) => provider.own?.[ENTITLEMENT_CLASS].reserved),
    async consent(asked = {}) {
      const { fingerprint } = await reviewRule(ADMIN, name, RULE, asked);
      await enforceRule(ADMIN, name, RULE, asked, fingerprint);
    },
  };
}

async function enforced() {
  const site = await cloudWithLevels();
  await site.consent();
  await site.job();
  await site.job();
  return site;
}

test('a rule is called enforced only after a read that follows its changes', async () => {
  const { consent, job, status, reserved } = await cloudWithLevels();
  expect((await status()).state).toBe('advisory');
  await consent();
  await job();
  expect([(await status()).state, reserved()]).toEqual(['applying', [2000, 0]]);
  await job();
  expect(await status()).toMatchObject({
    state: 'enforced',
    answer: expect.stringContaining('1 older VM'),
  });
});

test('a cloud that says yes and does nothing has drifted', async () => {
  const { cloud, consent, job, status } = await cloudWithLevels();
  cloud.catalog.apply.mockImplementation(async () => {});
  await consent();
  await job();
  await job();
  expect((await status()).state).toBe('drifted');
});

test('without leave to act there are only commands', async () => {
  const { name, cloud, consent, world } = await cloudWithLevels({ actions: false });
  await expect(consent()).rejects.toThrow(/read-only|actions/i);
  const { commands } = await reviewRule(ADMIN, name, RULE, {});
  expect(commands.filter((line) => line.includes('provider create'))).toHaveLength(2);
  expect(commands.join('\n')).toContain(`--parent-provider=${world.hosts[0].provider.id}`);
  expect(cloud.catalog.apply).not.toHaveBeenCalled();
});

test('nothing is applied that was not reviewed, whenever the cloud changed', async () => {
  const { name, cloud, world, job, consent, status } = await cloudWithLevels();
  const { fingerprint } = await reviewRule(ADMIN, name, RULE, {});
  world.flavors.push(flavor(4, 1, {}, { cloudId: 'f2' }));
  await job();
  await expect(enforceRule(ADMIN, name, RULE, {}, fingerprint)).rejects.toThrow(
    'Review them again',
  );

  await consent();
  world.flavors.push(flavor(6, 1, {}, { cloudId: 'f3' }));
  await job();
  expect(cloud.catalog.apply).not.toHaveBeenCalled();
  expect((await status()).error).toContain('changed since the review');
});

test('a VM that boots between the review and the changes is reserved for', async () => {
  const { world, job, consent, reserved } = await cloudWithLevels();
  await consent();
  world.vms.push(server('meanwhile', SMALL, 'b'));
  await job();
  expect(reserved()).toEqual([2000, 2000]);
});

test('a failure halfway is told once, and a new review has only the rest', async () => {
  const { name, cloud, world, job, consent, status } = await cloudWithLevels();
  cloud.catalog.apply
    .mockImplementationOnce(async (change) => applyTo(world, change))
    .mockRejectedValueOnce(new Error('Placement is down'));
  await consent();
  for (let round = 0; round < 3; round++) await job();
  expect(await status()).toMatchObject({ state: 'drifted', error: expect.any(String) });
  expect(world.flavors).toEqual([SMALL]);
  expect((await reviewRule(ADMIN, name, RULE, {})).diff.map(({ about }) => about)).toEqual([
    "Headroom's provider under b",
    'Flavor s2.1',
  ]);
});

test('the reserves follow an older VM with no new consent', async () => {
  const { world, job, status, reserved } = await enforced();
  world.vms[0].placement.host = 'b';
  await job();
  expect([(await status()).state, reserved()]).toEqual(['enforced', [0, 2000]]);
});

test('drift is reported at each sync, and not mended unasked', async () => {
  const { world, job, sync, status } = await enforced();
  world.flavors = [SMALL];
  await job();
  expect((await status()).state).toBe('drifted');
  expect(JSON.stringify(await sync())).toContain('does not enforce');
  expect(world.flavors).toEqual([SMALL]);
});

test('after undoing, the inventories go with the last VM that asks for them', async () => {
  const { id, cloud, world, job, consent, status, reserved } = await enforced();
  world.vms.push(server('newer', world.flavors[0], 'b'));
  await job();
  await consent({ undo: true });
  await job();
  await job();
  expect(await status()).toMatchObject({
    state: 'undone',
    answer: expect.stringContaining('1 VM still asks'),
  });
  expect([world.flavors, reserved()]).toEqual([[SMALL], [0, 0]]);

  world.vms.pop();
  await job();
  await job();
  expect(world.hosts.map(({ provider }) => provider.own)).toEqual([{}, {}]);
  expect(cloud.catalog.forgetNames).toHaveBeenCalledWith(ENTITLEMENT_CLASS);
  expect(await runtime().db.enforcement.count({ where: { clusterId: id } })).toBe(0);
  expect((await status()).state).toBe('advisory');
});

async function runCommands({ world, name }, undo) {
  const cluster = await readCluster({ name });
  for (const change of proposeFor(RULE, subjectOf(cluster), { ...TO_ENFORCE, undo }).changes)
    applyTo(world, change);
}

test('a rule that was enforced by the printed commands is kept up, and can be undone by them', async () => {
  const site = await cloudWithLevels();
  const { world, job, status, reserved } = site;
  await runCommands(site, false);
  await job();
  world.vms[0].placement.host = 'b';
  world.vms.push(server('newer', world.flavors[0], 'a'));
  await job();
  expect([(await status()).state, reserved()]).toEqual(['enforced', [0, 2000]]);

  await job();
  await runCommands(site, true);
  await job();
  expect((await status()).state).toBe('undone');
  await runCommands(site, false);
  await job();
  await job();
  expect((await status()).state).toBe('enforced');

  await runCommands(site, true);
  await job();
  world.vms.pop();
  await job();
  await job();
  expect((await status()).state).toBe('advisory');
  expect(world.hosts.map(({ provider }) => provider.own)).toEqual([{}, {}]);
});

test('a new flavor does not hide from plans the room that an older VM would free', async () => {
  const { name, world, job, status } = await enforced();
  const offered = async () =>
    (await readCluster({ name })).state.host('a').spec.resources[ENTITLEMENT_CLASS];
  const whole = await offered();
  world.flavors.push({ ...SMALL, name: 'late', cloudId: 'late' });
  await job();
  expect([(await status()).state, await offered()]).toEqual(['drifted', whole]);

  // Placement would now count more for a new VM than the rule does.
  world.flavors[0].extraSpecs[`resources:${ENTITLEMENT_CLASS}`] = '3000';
  await job();
  expect(await offered()).toBe(whole - 2000);
});
