import { expect, test } from 'vitest';
import { PROPOSED_FLAVORS, proposedFlavorsAt } from '@/lib/model/proposed-flavors';
import { cluster, flavor, host, pinned, pinnedHost, sharedHost, start } from '@/test/builders';
import { capacityReport } from '../report';
import { coreShareOf, describeGuarantee } from './cpu-promise';
import { hostKindsOf, packingsOf } from './packing';

const proposed = (wanted) => PROPOSED_FLAVORS.find(({ name }) => name === wanted);

test('a host of 4 GiB a core that is full of r2 strands a quarter of its cores', () => {
  const state = cluster([host('a', { cpus: 48, gib: 192, cpuRatio: 1 })]);
  expect(packingsOf(hostKindsOf(state), proposed('r2.5'))).toMatchObject([
    { fits: 36, stranded: { cpus: 12, pool: 'shared' } },
  ]);
});

test('alike hosts are one kind, taken empty, and a kind that takes none says why', () => {
  const state = cluster([
    pinnedHost('a', { nodes: 2 }),
    pinnedHost('b', { nodes: 2 }),
    sharedHost('c'),
  ]);
  start(state, pinned(8), { on: 'a' });
  expect(packingsOf(hostKindsOf(state), pinned(6))).toMatchObject([
    { host: 'a', hosts: 2, fits: 2, stranded: { cpus: 4, pool: 'dedicated' }, refusal: null },
    { host: 'c', fits: 0, refusal: expect.stringContaining('offers none') },
  ]);
});

test('2048 shares are one core, spread over the vCPUs', () => {
  const state = cluster([]);
  const shares = ['m2.tiny', 'm1.large', 'c2.8'].map((name) => coreShareOf(proposed(name), state));
  expect(shares).toEqual([0.125, 0.5, 1]);
  expect(coreShareOf(flavor(2), state)).toBeNull();
});

test.each([200, 512, 2048])('c2.8 has a core for each vCPU where %i shares are one', (scale) => {
  const state = cluster([], { flavors: proposedFlavorsAt(scale) });
  const shares = ['m2.tiny', 'c2.8'].map((name) => coreShareOf(state.flavor(name), state));
  expect(shares).toEqual([0.125, 1]);
});

test.each([
  [pinned(2), {}, '2 dedicated CPUs'],
  [proposed('m1.large'), {}, 'None, but weighted as 2 cores'],
  [flavor(2), { entitlementLevels: { default: 0.5 } }, 'At least 1 core'],
  [
    flavor(2, 1, { 'hw:numa_nodes': '1' }),
    { entitlementLevels: { default: 0.5 } },
    'At least 1 core, unless its NUMA node is crowded',
  ],
  [
    flavor(2, 1, { 'hw:cpu_priority': 'low' }),
    { entitlementLevels: { default: 0.5 } },
    'None, as it gives way to other VMs',
  ],
])('the guarantee of %#', (vmFlavor, settings, words) => {
  expect(describeGuarantee({ flavor: vmFlavor, priority: null }, cluster([], { settings }))).toBe(
    words,
  );
});

test('an entitlement is no guarantee on a real cloud', () => {
  const state = cluster([], { settings: { entitlementLevels: { default: 0.5 } } });
  expect(
    describeGuarantee({ flavor: flavor(2), priority: null }, state, { isRealCloud: true }),
  ).toBe('None: this cloud does not enforce its entitlement of 1 core');
});

test('pins on a host without a dedicated set strand shared vCPUs, and no dedicated CPUs', () => {
  const state = cluster([host('a', { cpus: 16, cpuRatio: 1 })], { flavors: [pinned(3)] });
  expect(packingsOf(hostKindsOf(state), pinned(3))).toMatchObject([
    { fits: 5, stranded: { cpus: 1, pool: 'shared' } },
  ]);
  expect(capacityReport(state).flavors[0].stranded).toMatchObject({
    dedicatedCpus: 0,
    sharedVcpus: 1,
  });
});
