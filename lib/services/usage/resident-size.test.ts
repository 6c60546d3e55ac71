import { expect, onTestFinished, test } from 'vitest';
import { classUses } from '@/lib/capacity/allocation/class-use';
import { defaultQueries, prometheusSettingsSchema, RESIDENT } from '@/lib/model/usage';
import { cluster, flavor, GIB, host, start, vm } from '@/test/builders';
import { startLocalServer } from '@/test/local-server';
import { measure } from './measure';

const POOL = [{ sizeKiB: 1024 ** 2, total: 96 }];
const onPages = (size, gib = 64, rest = {}) => flavor(4, gib, { 'hw:mem_page_size': size }, rest);
const withPool = (parts) => cluster([host('a', { gib: 128, hugePages: POOL })], parts);

/** Of host a and its VM v, which have the same figures at the exporter, in GiB. */
async function measured(state, figures, memory = undefined) {
  const server = await startLocalServer(({ url }) => {
    const name = /memory_stats_(\w+?)_bytes/.exec(url.searchParams.get('query'))?.[1];
    const value = name ? figures[name] * 2 ** 30 : 1;
    const result = [{ metric: { instance: 'a', instance_id: 'v' }, value: [0, String(value)] }];
    return { body: { status: 'success', data: { resultType: 'vector', result } } };
  });
  onTestFinished(server.close);
  const queries = defaultQueries('openstack');
  if (memory) for (const each of Object.values(queries)) each.memory = memory;
  const settings = prometheusSettingsSchema.parse({ url: server.url, ...queries });
  const result = await measure(state, settings, null);
  const gibOf = ({ measurements: [{ memoryUsedMiB }] }) => memoryUsedMiB && memoryUsedMiB / GIB;
  return { host: gibOf(result.host), vm: gibOf(result.vm) };
}

const BUSY = { rss: 1, available: 63, unused: 3 };
const SILENT = { rss: 1, available: 0, unused: 0 };

test.each([
  ['1GB', BUSY, { host: 65, vm: 60 }],
  ['1GB', SILENT, { host: 65, vm: null }],
  ['large', { rss: 1 }, { host: 65, vm: null }],
  ['any', { ...BUSY, unused: 0 }, { host: 65, vm: null }],
])('on %s pages, %j gives %j', async (size, figures, expected) => {
  const state = withPool();
  start(state, onPages(size), { id: 'v' });
  expect(await measured(state, figures)).toEqual(expected);
});

test.each([
  ['', { rss: 20, available: 63, unused: 60 }, 20],
  ['small', SILENT, 1],
  ['any', SILENT, 1],
  ['', BUSY, 60],
  ['', { ...SILENT, rss: 0 }, null],
])('with no pool and the page size "%s", %j gives %j', async (size, figures, gib) => {
  const state = cluster([host('a', { gib: 128 })]);
  start(state, size ? onPages(size) : flavor(4, 64), { id: 'v' });
  expect(await measured(state, figures)).toEqual({ host: figures.rss, vm: gib });
});

test.each([
  ['large', { host: 65, vm: null }],
  ['any', { host: 65, vm: null }],
  ['small', { host: 1, vm: 1 }],
])('where the placement shows no page size, %s gives %j', async (size, expected) => {
  const placement = { host: 'a', cells: [] };
  const state = withPool({ vms: [{ ...vm('v', onPages(size)), state: 'running', placement }] });
  expect(await measured(state, SILENT)).toEqual(expected);
});

test('a stopped VM holds no pages, and no host uses more than it has', async () => {
  const state = withPool();
  start(state, onPages('1GB'), { id: 'v' });
  state.put({ ...start(state, onPages('1GB', 16)), state: 'stopped' });
  expect((await measured(state, SILENT)).host).toBe(65);
  expect((await measured(state, { rss: 100 })).host).toBe(128);
});

test.each([
  'libvirt_domain_memory_stats_actual_balloon_bytes',
  `${RESIDENT} + node_memory_HugePages_Total`,
])('%s is taken as it is', async (query) => {
  const state = withPool();
  start(state, onPages('1GB'), { id: 'v' });
  expect(await measured(state, { rss: 7, actual_balloon: 7 }, query)).toEqual({ host: 7, vm: 7 });
});

test.each([
  [BUSY, 'fine'],
  [SILENT, 'no-data'],
])(
  'with %j a class judged by memory is %s, and no small flavor would do',
  async (figures, verdict) => {
    const big = onPages('1GB', 64, { class: 'memory' });
    const state = withPool({ flavors: [flavor(4, 2), big] });
    state.put({ ...vm('v', big), state: 'running', placement: { host: 'a', cells: [] } });
    const gib = (await measured(state, figures)).vm;
    const use = { days: 60, cpuPercent: 25, peakCpuPercent: 25, peakMemoryMiB: gib && gib * GIB };
    expect(classUses(state, new Map([['v', use]]))).toMatchObject([
      { judgedBy: 'memory', verdict, vms: [{ wouldDo: null }] },
    ]);
  },
);
