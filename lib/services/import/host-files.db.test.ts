import { expect, test } from 'vitest';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { layoutFromTotals } from '@/lib/model/partly-known';
import { runtime } from '@/lib/platform/runtime';
import { capabilities, TWO_CELLS } from '@/test/host-files';
import { ADMIN, file, reloaded, useRuntime } from '@/test/services';
import { previewImport, runImport } from './import-files';

useRuntime();

const CAPS = capabilities(TWO_CELLS);
const CONF =
  '[DEFAULT]\ncpu_allocation_ratio=16\n[compute]\ncpu_dedicated_set=1-3,5-7\ncpu_shared_set=0,4\n';
const TOTALS = layoutFromTotals({ dedicatedCpus: 6, sharedCpus: 2, memoryMiB: 16_384 });
const EXTRA_SPECS = { 'hw:cpu_policy': 'dedicated', 'hw:emulator_threads_policy': 'isolate' };
const UUID = '6017c1c8-3553-4f9d-80ed-ef78a4efde07';
const domain = (first) => `<domain><name>instance-1</name><uuid>${UUID}</uuid><vcpu>2</vcpu>
<cputune><vcpupin vcpu='0' cpuset='${first}'/><vcpupin vcpu='1' cpuset='6'/><emulatorpin cpuset='3'/></cputune>
<resource><partition>/high_prio_machine</partition></resource></domain>`;

let made = 0;

/** Two hosts of which only the totals are known, and a pinned VM on the first. */
async function cloud({ driver = 'simulated', cells = [] } = {}) {
  const name = `host-files-${Date.now()}-${made++}`;
  const snapshot = {
    format: 'headroom-snapshot',
    version: 1,
    cluster: { name, settings: { policyAssumed: true } },
    hosts: ['cmp-1', 'cmp-2'].map((host) => ({ name: host, ...TOTALS, cpuRatio: 2 })),
    aggregates: [{ name: 'fast ones', hosts: ['cmp-1', 'cmp-2'] }],
    flavors: [{ name: 'pin', vcpus: 2, memoryMiB: 1024, extraSpecs: EXTRA_SPECS }],
    projects: [{ name: 'web' }],
    vms: [
      { id: UUID, name: 'db', project: 'web', flavor: 'pin', placement: { host: 'cmp-1', cells } },
    ],
  };
  await runImport(ADMIN, { files: [file('cloud.json', JSON.stringify(snapshot))] });
  await runtime().db.cluster.update({ where: { name }, data: { driver } });
  return async (texts, hosts = '') => {
    const files = Object.entries(texts).map(([path, text]) => file(path, text));
    const preview = await runImport(ADMIN, { cluster: name, files, hosts });
    return { ...preview, state: await reloaded(name) };
  };
}

const knownOf = (state) => state.hosts.map((host) => host.spec.known);

test.each([
  [
    {
      'x/cmp-1.lab.test/caps.xml': CAPS,
      'x/cmp-1/etc/nova/nova.conf': CONF,
      'caps-CMP-2.xml': CAPS,
      'cmp-2.nova.conf': CONF,
    },
    '',
  ],
  [{ 'fast ones/caps.xml': CAPS, 'fast ones/nova.conf': CONF }, ''],
  [{ a: CAPS, b: CONF }, '@fast ones'],
])('files find their hosts (%#)', async (files, hosts) => {
  const { state, gaps } = await (await cloud())(files, hosts);
  expect(knownOf(state)).toEqual(['layout', 'all']);
  expect(state.host('cmp-2').spec).toMatchObject({
    cells: TWO_CELLS,
    sharedSet: '0,4',
    cpuRatio: 16,
  });
  expect(gaps).toContainEqual({
    what: 'The pins of the VMs on cmp-1',
    command: expect.stringContaining('dumpxml'),
  });
});

test('a layout without its CPU sets turns no dedicated CPU into a shared one', async () => {
  const { state, notes } = await (await cloud())({ 'cmp-2.xml': CAPS });
  expect(state.host('cmp-2')).toMatchObject({ hasKnownLayout: false, total: { dedicatedCpus: 6 } });
  expect(notes.join()).toContain('the host has dedicated CPUs, and no file says which');
});

test.each([
  [
    CAPS,
    CONF.replace('5-7', '5-6'),
    'give 5 dedicated and 2 shared CPUs, but the cloud reports 6 dedicated',
  ],
  [CAPS.replace('8388608', '4194304'), CONF, 'give 12,288 MiB, but the cloud reports 16,384 MiB'],
])('files that disagree with the totals are refused (%#)', async (caps, conf, message) => {
  await expect((await cloud())({ 'cmp-2.xml': caps, 'cmp-2.conf': conf })).rejects.toThrow(message);
});

test('a domain gives pins, emulator thread and priority, unless it is from another host', async () => {
  const add = await cloud();
  const stale = await add({
    'cmp-1.xml': CAPS,
    'cmp-1.conf': CONF,
    'cmp-2/domains/a.xml': domain(2),
  });
  expect(stale.notes.join()).toContain('db is on cmp-1 now');
  const { state } = await add({ 'cmp-1/domains/a.xml': domain(2) });
  expect(state.vm(UUID)).toMatchObject({
    priority: 'high',
    placement: { cells: [{ cell: 1, pins: [2, 6], emulatorCpu: 3 }] },
  });
  expect(knownOf(state)).toEqual(['all', 'totals']);
});

test("the scheduler's nova.conf sets Nova's rules, and keeps Headroom's own", async () => {
  const conf = `[compute]\npacking_host_numa_cells_allocation_strategy=true\n[filter_scheduler]
enabled_filters = ComputeFilter,PciPassthroughFilter,\n  NumInstancesFilter
ram_weight_multiplier=-2\ndisk_weight_multiplier=0\nmax_instances_per_host=7\n`;
  const { state, notes } = await (await cloud())({ 'ctl-1/nova.conf': conf });
  expect(state.settings).toMatchObject({ policyAssumed: false, cellOrder: 'pack' });
  expect(state.policy.filters).toEqual(expect.arrayContaining(['instance-limit', 'flavor-cap']));
  expect(state.policy.filters).not.toContain('anti-affinity');
  expect(state.policy).toMatchObject({
    weighers: { ram: -2, cpu: 1 },
    properties: { max_instances_per_host: 7 },
  });
  expect(state.policy.weighers).not.toHaveProperty('disk');
  expect(state.settings.unmodelledFilters).toEqual(['PciPassthroughFilter']);
  expect(notes.join()).not.toContain('no rule for');
});

test("a connected cloud's word wins, and it takes only host files", async () => {
  const add = await cloud({ driver: 'openstack', cells: [{ cell: 1, pins: [2, 6] }] });
  const { state, notes, cluster } = await add({
    'hosts/cmp-1/caps.xml': CAPS,
    'hosts/cmp-1/nova.conf': CONF,
    'hosts/cmp-1/domains/a.xml': domain(7),
    'hosts/other/caps.xml': CAPS,
  });
  expect(state.host('cmp-1').spec).toMatchObject({ known: 'all', cpuRatio: 2 });
  expect(state.vm(UUID).placement.cells).toEqual([
    { cell: 1, pins: [2, 6], emulatorCpu: 3, emulatorAssumed: true },
  ]);
  expect(notes.join()).toMatch(/no host named other.*is 16 in nova.conf.*other pins for db/);
  const files = [file('cloud.json', writeSnapshot(state.toSnapshot()))];
  await expect(previewImport(ADMIN, { cluster, files })).rejects.toThrow('from its cloud');
});
