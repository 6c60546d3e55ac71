import { expect, test } from 'vitest';
import { affinityGroup, engineHost, engineVm } from '@/test/ovirt-engine';
import { connectedEngine } from '@/test/ovirt-engine/cluster';
import { planFor } from '@/test/plans';
import { ADMIN, settle, stateOf, useRuntime, vmOperationsIn } from '@/test/services';
import { advancePlans } from '../plans/advance';
import { cancelPlan, runAll } from '../plans/run';

useRuntime();

async function drainBegun() {
  const cloud = await connectedEngine({
    hosts: ['h1', 'h2'].map((name) => engineHost(name)),
    vms: ['app', 'db'].map((name) => engineVm(name, { on: 'h1', gib: 4 })),
    groups: [affinityGroup('pair', { amongVms: 'must', vms: ['app', 'db'] })],
  });
  const plan = await planFor(cloud.name, { kind: 'drain', hosts: ['h1'] });
  await runAll(ADMIN, cloud.name, plan.id);
  await advancePlans(cloud.id);
  const commands = () => cloud.requests.filter(({ url }) => url.pathname.endsWith('/migrate'));
  const states = async () => (await vmOperationsIn(cloud.name)).map(({ state }) => state);
  return { ...cloud, plan, commands, states };
}

test('one command moves the group, and each member has its claim and its ending', async () => {
  const { name, commands, states } = await drainBegun();
  expect((await stateOf(name)).host('h2').holdings.size).toBe(2);
  await settle(name, { byHand: true });
  expect(commands()).toHaveLength(1);
  expect(await states()).toEqual(['succeeded', 'succeeded']);
  expect((await stateOf(name)).host('h1').holdings.size).toBe(0);
});

test('a refusal of the command ends the move of every member', async () => {
  const { name, engine, states } = await drainBegun();
  engine.hosts[1].status = 'maintenance';
  await settle(name, { byHand: true });
  expect(await states()).toEqual(['failed', 'failed']);
  expect((await stateOf(name)).host('h2').holdings.size).toBe(0);
});

test('cancelling before the command is sent cancels every member', async () => {
  const { name, plan, commands, states } = await drainBegun();
  await cancelPlan(ADMIN, name, plan.id);
  await settle(name, { byHand: true });
  expect(await states()).toEqual(['cancelled', 'cancelled']);
  expect(commands()).toEqual([]);
});
