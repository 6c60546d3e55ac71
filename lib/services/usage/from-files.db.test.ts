import { expect, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { cluster, flavor, host, start } from '@/test/builders';
import { ADMIN, file, stateOf, store, useRuntime } from '@/test/services';
import { runImport } from '../import/import-files';
import { daysAgo } from './retention';
import { viewRecentUsage } from './view';

useRuntime();

const ago = (days) => daysAgo(days).toISOString();

async function setUp() {
  const state = cluster([host('a')]);
  for (const id of ['web', 'blank']) start(state, flavor(2), { id });
  const name = await store(state);
  const load = (...lines) =>
    runImport(ADMIN, { cluster: name, files: [file('usage.csv', lines.join('\n'))] });
  return { name, load };
}

test("a connected cluster takes a file of VMs' samples, and its VMs stay as they are", async () => {
  const { name, load } = await setUp();
  const driven = (driver) => runtime().db.cluster.update({ where: { name }, data: { driver } });
  const before = new Map((await stateOf(name)).vms);
  await driven('openstack');
  const { notes } = await load(
    'VM,Time,CPU (%),Memory used (GiB)',
    `web,${ago(2)},10,0.5`,
    `web,${ago(1)},30,`,
    `web,${ago(99)},99,1`,
    `blank,${ago(1)},,1`,
    `gone,${ago(1)},50,1`,
  );
  await driven('simulated');
  expect(notes).toEqual([expect.stringContaining(': gone.'), expect.stringContaining('1 sample')]);
  expect([...(await viewRecentUsage(ADMIN, name, 'vm'))]).toMatchObject([
    ['web', { days: 2, cpuPercent: 20, peakMemoryMiB: 512 }],
  ]);
  expect((await stateOf(name)).vms).toEqual(before);
});

test("hosts' samples are in the history as soon as they are imported", async () => {
  const { name, load } = await setUp();
  await load('Host,Time,CPU (%),Memory used (GiB)', `a,${ago(2)},10,1`, `a,${ago(1)},30,2`);
  expect((await viewRecentUsage(ADMIN, name, 'host')).get('a').cpuPercent).toBe(20);
});

test('a time in the future is refused, and nothing is kept', async () => {
  const { name, load } = await setUp();
  await expect(load('VM,Time,CPU (%)', `web,${ago(1)},5`, `web,${ago(-1)},5`)).rejects.toThrow(
    /line 3: The time is in the future/,
  );
  expect((await viewRecentUsage(ADMIN, name, 'vm')).size).toBe(0);
});
