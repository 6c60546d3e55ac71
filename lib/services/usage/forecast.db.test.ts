import { expect, test, vi } from 'vitest';
import { range } from '@/lib/model/collections';
import { DAY_MS, HOUR_MS } from '@/lib/model/dates';
import { cluster, flavor, host, start } from '@/test/builders';
import { alterHost, planFor, runOut } from '@/test/plans';
import { at, connected, P2, server, totals } from '@/test/scripted-cloud';
import { ADMIN, store, useRuntime } from '@/test/services';
import { checkAlerts } from '../alerts/check';
import { listAlerts } from '../alerts/view';
import { setHostStatus } from '../operations/host-status';
import { runAll } from '../plans/run';
import { viewCluster } from '../store/read-cluster';
import { countHostsNeeded } from '../what-if/questions';
import { recordCapacity } from './capacity-history';
import { viewForecast } from './forecast';
import { viewSavings } from './savings';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

const inHours = (hours) => new Date(Date.now() + hours * HOUR_MS);

/** It has gained a VM of 2 CPUs every fifth day, and has room for 3 more. */
async function growingCloud() {
  const vms = range(0, 12).map((n) => server(`v${n}`, at('a', [2 * n, 2 * n + 1])));
  vms.push(server('v', at('b', [0, 1])));
  const cloud = await connected();
  Object.assign(cloud.world, { hosts: [totals('a', { dedicatedCpus: 24 }), totals('b')], vms });
  await cloud.sync('full');
  const stays = range(0, 12).map((n) => ({
    host: 'a',
    flavor: P2,
    createdAt: Date.now() - (5 * n + 2.5) * DAY_MS,
    deletedAt: null,
  }));
  cloud.cloud.records = { listStays: vi.fn(async () => stays) };
  return cloud;
}

test("the cloud's record of servers gives a forecast, and an alert, on the first day", async () => {
  const { id, name, cloud } = await growingCloud();
  await expect(countHostsNeeded(ADMIN, name, {})).rejects.toThrow('Cannot tell the demand');
  cloud.records.listStays.mockRejectedValueOnce(new Error('Nova failed (HTTP 500).'));
  await recordCapacity(id, inHours(-2));
  expect((await viewForecast(ADMIN, name)).scopes[0].pools[0].outlook).toBeNull();

  for (const hours of [-1, 0]) await recordCapacity(id, inHours(hours));
  expect(cloud.records.listStays).toHaveBeenCalledTimes(2);
  const [whole] = (await viewForecast(ADMIN, name)).scopes;
  expect(whole.pools[0]).toMatchObject({ pool: 'dedicated-cpus', used: 26, room: 6 });
  expect(whole.pools[0].outlook.runOut.likely).toBeCloseTo(15, -0.5);

  await checkAlerts(id);
  const alerts = (await listAlerts(ADMIN, 'open')).filter((alert) => alert.cluster === name);
  expect(alerts).toMatchObject([{ kind: 'running-out', subject: 'cluster' }]);
});

test('the pools follow a change within the hour', async () => {
  const name = await store(cluster([host('a'), host('b')]));
  const { id } = (await viewCluster(ADMIN, name)).row;
  const roomOf = async () =>
    (await viewForecast(ADMIN, name)).scopes[0].pools.find(({ pool }) => pool === 'memory').room;
  await recordCapacity(id, inHours(-24));
  const hourBegan = Date.now() - (Date.now() % HOUR_MS);
  await recordCapacity(id, new Date(hourBegan));
  const before = await roomOf();
  await alterHost(name, 'a', { status: 'disabled' });
  await recordCapacity(id, new Date(hourBegan + 1));
  expect(await roomOf()).toBe(before / 2);
});

test('savings are the hours that hosts really were off', async () => {
  const state = cluster(['a', 'b', 'c'].map((each) => host(each, { idleWatts: 200 })));
  for (const on of ['a', 'b']) start(state, flavor(1), { on });
  const name = await store(state);
  const plan = await planFor(name, {
    kind: 'consolidate',
    maxMigrations: 5,
    failureReserve: false,
  });
  await recordCapacity(plan.clusterId, inHours(-4));
  expect(await viewSavings(ADMIN, name)).toMatchObject({ plans: 0, kilowattHours: 0 });

  await runAll(ADMIN, name, plan.id);
  await runOut(plan, name);
  for (const hours of [-3, -3, -2]) await recordCapacity(plan.clusterId, inHours(hours));
  await setHostStatus(ADMIN, { name }, 'c', 'enabled');
  await recordCapacity(plan.clusterId, inHours(-1));
  expect(await viewSavings(ADMIN, name)).toEqual({
    plans: 1,
    migrations: 1,
    standbyHosts: 1,
    standbyHostHours: 5,
    kilowattHours: 1,
  });
});

test('a host that a cloud has only disabled saves no energy', async () => {
  const { id, name } = await connected({ actions: true });
  await setHostStatus(ADMIN, { name }, 'b', 'standby');
  await recordCapacity(id, new Date());
  expect(await viewSavings(ADMIN, name)).toMatchObject({ standbyHostHours: 1, kilowattHours: 0 });
});
