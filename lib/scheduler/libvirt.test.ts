import { describe, expect, test } from 'vitest';
import { planOn } from '@/lib/planner/planner';
import { roomFor } from '@/lib/planner/run/measure';
import { tuningOf } from '@/lib/services/operations/tuning-of';
import { mergePicture } from '@/lib/services/sync/merge';
import { withOwnRecords } from '@/lib/services/sync/own-records';
import { cluster, flavor, host, pinned, pinnedHost, sharedHost, start, vm } from '@/test/builders';
import { keepingPins, onCpus } from './repin';
import { requestFor } from './request';
import { asResized } from './resize';
import { rankHosts } from './schedule';
import { mistuningsOf } from './tuning';

const settings = { platform: 'libvirt' };
const OPTIONS = { timeLimitMs: 5000, seed: 1, now: Date.now };
const DOMAIN = { hosts: ['a'], mostVcpus: 2, floatsOn: null, shares: null, partition: null };

function put(state, id, vmFlavor, cells, rest = {}) {
  state.put({
    ...vm(id, vmFlavor),
    cloudId: id,
    state: 'running',
    placement: { host: 'a', cells },
    ...rest,
  });
  return state.vm(id);
}

describe('a repin', () => {
  const twoNodes = (dedicatedSet = '0-15') =>
    cluster([host('a', { nodes: 2, dedicatedSet })], { settings });

  test('stays on the node that the memory is on', () => {
    const state = twoNodes();
    const v = put(state, 'v', pinned(2), [{ cell: 0, pins: [2, 3] }]);
    expect(onCpus(state, v, v.placement, [8, 9])).toContain('restart the VM or migrate it');
    expect(onCpus(state, v, v.placement, [3, 4]).cells).toEqual([{ cell: 0, pins: [3, 4] }]);
  });

  test.each([
    ['that a new split leaves out', '3-15', [2, 3], [4, 3]],
    ['on another node than the memory', '0-15', [8, 1], [0, 1]],
  ])('moves only the pins %s', (_what, dedicatedSet, pins, mended) => {
    const state = twoNodes(dedicatedSet);
    const v = put(state, 'v', pinned(2), [{ cell: 0, pins }]);
    expect(mistuningsOf(state, v)).toMatchObject([{ kind: 'pins' }]);
    expect(keepingPins(state, v, v.placement).cells[0].pins).toEqual(mended);
  });

  test('says so where the node has too few CPUs', () => {
    const state = twoNodes('7-15');
    const v = put(state, 'v', pinned(2), [{ cell: 0, pins: [2, 3] }]);
    expect(keepingPins(state, v, v.placement)).toContain('too few free dedicated CPUs');
  });

  test.each([
    ['libvirt', ['repin', 'start']],
    ['ovirt', ['migrate', 'start']],
  ])('is preferred to a migration where there is one: on %s', async (platform, kinds) => {
    const hosts = [pinnedHost('a', { cpus: 4, threads: 2 }), pinnedHost('b', { cpus: 1 })];
    const wanted = vm('wanted', pinned(2, 1, { 'hw:cpu_thread_policy': 'require' }));
    const state = cluster(hosts, { settings: { platform }, vms: [wanted] });
    for (const [cpu] of hosts[0].cells[0].cores)
      put(state, `v${cpu}`, pinned(1), [{ cell: 0, pins: [cpu] }]);
    const { steps } = await planOn(state, { kind: 'make-room', vmIds: ['wanted'] }, OPTIONS);
    expect(steps.map(({ kind }) => kind)).toEqual(kinds);
  });
});

test('shares that the destination would refuse are scaled with those of its VMs', () => {
  const hosts = [sharedHost('a', { cgroupVersion: 2 }), sharedHost('old', { cgroupVersion: 1 })];
  const state = cluster(hosts, { settings });
  const withShares = (shares) => flavor(1, 1, { 'quota:cpu_shares': shares }, { name: shares });
  put(state, 'beside', withShares('4000'), []);
  put(state, 'least', withShares('2'), []);
  const v = put(state, 'v', withShares('16000'), [], {
    placement: { host: 'old', cells: [] },
    claim: { host: 'a', cells: [] },
  });
  expect(tuningOf(state, v)).toMatchObject({
    domain: { shares: 8000 },
    sharesOfOthers: { beside: 2000, least: 2 },
  });
});

describe('a resize', () => {
  function growing(neighbourGiB) {
    const state = cluster([host('a'), host('b')], { settings, flavors: [flavor(1, 48)] });
    const v = start(state, flavor(1, 32), { id: 'v', on: 'a' });
    if (neighbourGiB) start(state, flavor(1, neighbourGiB), { id: 'other', on: 'a' });
    return { state, expected: asResized(v, flavor(1, 48)) };
  }

  test('needs room for the new size alone, on its own host', () => {
    const { state, expected } = growing();
    expect(roomFor(state, expected).host).toBe('a');
  });

  test('has room made there', async () => {
    const { state, expected } = growing(24);
    expect(roomFor(state, expected)).toBeNull();
    const { steps } = await planOn(state, { kind: 'hold-room', expected }, OPTIONS);
    expect(steps).toMatchObject([{ vmId: 'other', to: { host: 'b' } }]);
  });
});

test.each([
  ['running', {}, []],
  ['running', { mayCopyDisks: true }, ['b']],
  ['running', { mayCopyDisks: true, movesCold: true }, []],
  ['stopped', { mayCopyDisks: true }, ['a']],
])('a %s VM with a local disk and %j may go to %j', (power, fields, hosts) => {
  const state = cluster(
    [...'abc'].map((name) => host(name)),
    { settings },
  );
  const disks = { toCopy: 1, isTiedWhenOff: true, barred: [{ why: 'No', hosts: ['c'] }] };
  const v = put(state, 'v', flavor(1), [], { state: power, domain: DOMAIN, disks, ...fields });
  expect(rankHosts(state, requestFor(state, v)).map(({ name }) => name)).toEqual(hosts);
});

test("a sync keeps what is Headroom's own, and the VMs of a host that does not answer", () => {
  const hosts = [
    pinnedHost('a'),
    sharedHost('b', { cpuRatio: 2, status: 'maintenance', maintenanceReason: 'Patch' }),
  ];
  const state = cluster(hosts, {
    settings,
    groups: [{ name: 'web', policy: 'anti-affinity' }],
    aggregates: [{ name: 'rack', hosts: ['a', 'b'] }],
  });
  const v = put(state, 'v', flavor(1), [], { domain: DOMAIN, group: 'web' });
  const secondDefinition = {
    ...v,
    state: 'stopped',
    placement: null,
    group: null,
    domain: { ...DOMAIN, hosts: ['b'] },
  };
  const picture = {
    ...state.catalog,
    hosts: [{ ...host('a'), known: 'name', status: 'down' }, host('b')],
    unreadHosts: ['a'],
    ...{
      vms: [secondDefinition],
      aggregates: [],
      groups: [],
      usage: [],
      notes: [],
      novaReleases: [],
      hasAllVms: true,
    },
  };
  const none = new Set();
  const newer = { hosts: none, aggregates: none, flavors: none, projects: none };
  const { after } = mergePicture(state, picture, {
    newer,
    newerVmIds: none,
    createdVmIds: new Map(),
  });
  expect(after).toMatchObject({
    hosts: [{ ...hosts[0], status: 'down' }, hosts[1]],
    aggregates: state.catalog.aggregates,
    vms: [{ state: 'running', placement: { host: 'a' }, group: 'web' }],
  });
});

test('a split that names CPUs which the host has lost is given up, with a note', () => {
  const state = cluster([pinnedHost('a')], { settings });
  const smaller = sharedHost('a', { cpus: 4 });
  const { hosts, notes } = withOwnRecords(state, { hosts: [smaller], vms: [], notes: [] });
  expect([hosts, notes]).toEqual([[smaller], [expect.stringContaining('lacks: 4-7')]]);
});
