import { expect, test } from 'vitest';
import { nextToRunOut } from '@/lib/capacity/forecast/forecast';
import { demoCloud } from '@/lib/drivers/simulated/demo-cloud';
import { range } from '@/lib/model/collections';
import { DAY_MS, HOUR_MS } from '@/lib/model/dates';
import { runtime } from '@/lib/platform/runtime';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { cluster, flavor, host, start } from '@/test/builders';
import { planFor } from '@/test/plans';
import { ADMIN, reloaded, store, useRuntime } from '@/test/services';
import { checkAlerts } from '../alerts/check';
import { listAlerts } from '../alerts/view';
import { deleteCluster } from '../inventory/clusters';
import { changeCluster } from '../store/cluster-change';
import { viewCluster } from '../store/read-cluster';
import { recordCapacity, viewCapacityHistory } from './capacity-history';
import { seedUsageHistory } from './demo-history';
import { viewForecast } from './forecast';
import { daysAgo, prune } from './retention';
import { rollUp, rollUpHostSamples } from './roll-up';
import { viewUsageHistory } from './view';
import { predictDemand, usageOfVms } from './vm-use';

useRuntime();

const TODAY = Date.now() - (Date.now() % DAY_MS);
const timeAt = (daysBack, hour = 0) =>
  new Date(TODAY - daysBack * DAY_MS + hour * HOUR_MS).toISOString();
const reading = (key, at, cpuPercent, memoryUsedMiB = null) => ({
  key,
  at,
  cpuPercent,
  memoryUsedMiB,
  simulated: false,
});

async function stored(state) {
  const name = await store(state);
  return { name, id: (await viewCluster(ADMIN, name)).row.id };
}

function smallCloud() {
  const state = cluster([host('a'), host('b')], { flavors: [flavor(2)] });
  for (const id of ['busy', 'silent']) start(state, flavor(2), { id });
  return stored(state);
}

test('samples roll up to a mean and a peak, count once, and leave a silent VM without data', async () => {
  const { id } = await smallCloud();
  const first = [reading('busy', timeAt(1, 1), 10, 100), reading('busy', timeAt(1, 2), 20)];
  await rollUp(runtime().db, id, 'vm', first);
  await rollUp(runtime().db, id, 'vm', [...first, reading('busy', timeAt(1, 3), 90, 50)]);
  expect(await usageOfVms(id, daysAgo(7))).toEqual(
    new Map([
      [
        'busy',
        { days: 1, cpuPercent: 40, peakCpuPercent: 90, peakMemoryMiB: 100, simulated: false },
      ],
    ]),
  );
});

test("a driver's samples are rolled up, and only each host's latest stays", async () => {
  const { id, name } = await smallCloud();
  const samples = [
    ['a', 1, 10],
    ['a', 2, 30],
    ['b', 1, 60],
  ].map(([hostName, hour, cpuPercent]) => ({
    host: hostName,
    at: timeAt(1, hour),
    cpuPercent,
    memoryUsedMiB: 2 ** 30,
    simulated: false,
  }));
  await changeCluster(ADMIN, 'configure', { id }, (change) => change.addUsage(samples));
  await rollUpHostSamples(runtime().db, id);
  await rollUpHostSamples(runtime().db, id);

  const history = (subject, key, period) => viewUsageHistory(ADMIN, name, { subject, key, period });
  expect(await history('host', 'a', 'hour')).toMatchObject([
    { cpuPercent: 10 },
    { cpuPercent: 30 },
  ]);
  expect(await history('cluster', '', 'day')).toMatchObject([
    { cpuPercent: 40, peakCpuPercent: 60, peakMemoryMiB: 2 ** 31 },
  ]);
  expect(await runtime().db.usageSample.count({ where: { clusterId: id } })).toBe(2);
  expect((await reloaded(name)).host('a').load.cpuPercent).toBe(30);
});

test('old rows are never stored, and the rest are pruned as they age', async () => {
  const { id } = await smallCloud();
  const { db } = runtime();
  const year = (key) => range(0, 365).map((back) => reading(key, timeAt(back), 5));
  await rollUp(db, id, 'vm', year('busy'));
  await rollUp(db, id, 'host', year('a'));
  const rows = (subject, period) =>
    db.usageRollup.count({ where: { clusterId: id, subject, period } });
  const counts = () => Promise.all([rows('vm'), rows('host', 'day'), rows('host', 'hour')]);
  expect(await counts()).toEqual([60, 90, 2]);
  await prune(id, daysAgo(-30));
  expect(await counts()).toEqual([30, 60, 0]);
  await prune(id, daysAgo(-90));
  expect(await rows()).toBe(0);
});

test('the score is recorded once an hour, and thins to one a day', async () => {
  const { id, name } = await smallCloud();
  for (const hour of [1, 1.5, 2]) await recordCapacity(id, new Date(timeAt(5, hour)));
  expect(await viewCapacityHistory(ADMIN, name)).toHaveLength(2);
  await prune(id, new Date());
  expect(await viewCapacityHistory(ADMIN, name)).toMatchObject([
    {
      at: new Date(timeAt(5, 2)),
      simulated: false,
      score: { fragmentation: 0 },
    },
  ]);
  const [whole] = (await viewForecast(ADMIN, name)).scopes;
  expect(whole.pools.find(({ pool }) => pool === 'shared-vcpus')).toMatchObject({
    used: 4,
    room: 60,
  });
  await prune(id, daysAgo(-400));
  expect(await viewCapacityHistory(ADMIN, name)).toEqual([]);
  expect((await viewForecast(ADMIN, name)).scopes).toEqual([]);
});

test('predicted demand leans towards recent days', async () => {
  const { id } = await smallCloud();
  const days = [reading('busy', timeAt(4), 0), reading('busy', timeAt(1), 90)];
  await rollUp(runtime().db, id, 'vm', days);
  expect(await predictDemand(id)).toEqual(new Map([['busy', expect.closeTo(60)]]));
});

test('Balance goes by the stored demand', async () => {
  const state = cluster([host('a'), host('b')]);
  const percents = { calm: 10, busy: 20, quiet: 10 };
  for (const id of Object.keys(percents)) start(state, flavor(4), { id, on: 'a' });
  const { id, name } = await stored(state);
  const days = Object.entries(percents).map(([key, percent]) => reading(key, timeAt(1), percent));
  await rollUp(runtime().db, id, 'vm', days);
  const plan = await planFor(name, { kind: 'balance', measure: 'demand', maxMigrations: 5 });
  expect(plan.result).toMatchObject({ value: 0, steps: [{ vmId: 'busy' }] });
});

test("the demo's history is labelled, has a forecast, and shows one project idling", async () => {
  const demo = new ClusterState(demoCloud());
  const { id, name } = await stored(demo);
  await seedUsageHistory(id);

  const history = await viewCapacityHistory(ADMIN, name);
  expect(history.map(({ simulated }) => simulated)).toEqual(Array(46).fill(true));
  const forecast = await viewForecast(ADMIN, name);
  expect(forecast.sources).toEqual(['simulated']);
  const { earliest, likely, latest } = nextToRunOut(forecast)[0].pool.outlook.runOut;
  expect(earliest < likely && likely < latest).toBe(true);

  await checkAlerts(id);
  const aboutGpus = (await listAlerts(ADMIN, 'open')).filter(
    (alert) => alert.cluster === name && alert.title.includes('runs out of VGPU'),
  );
  expect(aboutGpus, 'the cluster, an aggregate and a flavor share one shortage').toHaveLength(1);

  const uses = [...(await usageOfVms(id, daysAgo(60)))];
  expect(uses.every(([, use]) => use.simulated && use.days === 45)).toBe(true);
  const idle = uses.filter(([, use]) => use.peakCpuPercent < 10).map(([vmId]) => demo.vm(vmId));
  expect(new Set(idle.map((vm) => `${vm.project} ${vm.flavor.class}`))).toEqual(
    new Set(['analytics compute']),
  );
  await deleteCluster(ADMIN, name, { confirmed: true });
});
