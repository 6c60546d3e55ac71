import { describe, expect, test } from 'vitest';
import { describeGuarantee } from '@/lib/capacity/allocation/cpu-promise';
import {
  CAP_PREFIX,
  ENTITLEMENT_CLASS,
  ownName,
  ownProviderId,
  UNLIMITED_TOTAL,
} from '@/lib/model/enforcement';
import { ENTITLEMENT_SPECS } from '@/lib/scheduler/entitlement';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import {
  fill,
  flavor,
  pinned,
  pinnedHost,
  policy,
  sharedHost,
  snapshot,
  vm,
} from '@/test/builders';
import { applyTo, withProvider } from '@/test/enforcement';
import { TO_ENFORCE } from './proposal';
import { proposeFor, withEnforcement } from './rules';

const UNITS = `resources:${ENTITLEMENT_CLASS}`;
const LEVELS = { default: 0.25, high: 1 };
const ALL_ON = policy(['flavor-cap', 'flavor-class', 'aggregate-ratios']);

function cloudOf(hosts, { flavors, settings, ...parts }) {
  return snapshot(hosts.map(withProvider), {
    policy: ALL_ON,
    settings: { platform: 'openstack', ...settings },
    flavors: flavors.map((each) => ({ ...each, cloudId: each.name })),
    ...parts,
  });
}

function propose(world, rule, decision = {}) {
  const subject = { state: new ClusterState(world), vms: world.vms };
  return proposeFor(rule, subject, { ...TO_ENFORCE, ...decision });
}

function apply(world, rule, decision) {
  const { changes } = propose(world, rule, decision);
  for (const change of changes) applyTo(world, change);
  return changes;
}

const flavorIn = (world, name) => world.flavors.find((each) => each.name === name);
const ownOn = (world, name) => world.hosts.find((each) => each.name === name).provider.own;
const enforcedIn = (world) => withEnforcement(world, {}).after.cluster.settings.enforced;

function boot(world, id, flavorName, host) {
  const placement = { host, cells: [] };
  world.vms.push({ ...vm(id, flavorIn(world, flavorName)), state: 'running', placement });
}

/** How many VMs a scheduler takes that knows nothing of Headroom's rules. */
function slotsInNova(world, flavorName, on) {
  const cluster = { ...world.cluster, policy: null };
  cluster.settings = { ...cluster.settings, entitlementLevels: null };
  const flavorNow = flavorIn(world, flavorName);
  const { 'headroom:max_per_host': _cap, ...extraSpecs } = flavorNow.extraSpecs;
  const state = new ClusterState({ ...world, cluster, aggregates: [] });
  return fill(state, { ...flavorNow, extraSpecs }, { on }).length;
}

describe('entitlement', () => {
  const HIGH = flavor(2, 1, { [ENTITLEMENT_SPECS[0]]: 'high' }, { name: 'high' });
  const LOW = flavor(2, 1, { 'quota:cpu_shares': '77' }, { name: 'low' });
  const mixed = () =>
    cloudOf([sharedHost('a'), sharedHost('b', { cpus: 4, unitsPerCore: 1.5 }), pinnedHost('p')], {
      settings: { entitlementLevels: LEVELS },
      flavors: [HIGH, LOW, pinned(2)],
    });

  test('the inventories come before the flavors that ask for them', () => {
    const world = mixed();
    expect(apply(world, 'entitlement').map(({ kind }) => kind)).toEqual([
      ...['inventory', 'inventory', 'inventory', 'specs', 'specs'],
    ]);
    expect(['a', 'b', 'p'].map((name) => ownOn(world, name)[ENTITLEMENT_CLASS])).toEqual([
      { total: 8000, reserved: 0 },
      { total: 6000, reserved: 0 },
      { total: 1, reserved: 1 },
    ]);
    expect(
      world.flavors.map(({ extraSpecs }) => [extraSpecs[UNITS], extraSpecs['quota:cpu_shares']]),
    ).toEqual([
      ['2000', '4096'],
      ['500', '1024'],
      [undefined, undefined],
    ]);
    expect(propose(world, 'entitlement').changes).toEqual([]);
  });

  test('Placement takes as many as the rule does, with older VMs on the hosts', () => {
    const world = mixed();
    boot(world, 'older', 'high', 'a');
    boot(world, 'older-too', 'low', 'b');
    apply(world, 'entitlement');
    boot(world, 'newer', 'high', 'a');

    expect(propose(world, 'entitlement').olderVms.map(({ id }) => id)).toEqual([
      'older',
      'older-too',
    ]);
    const { after } = withEnforcement(world, {});
    for (const [on, slots] of [
      ['a', 2],
      ['b', 2],
    ]) {
      expect(slotsInNova(world, 'high', on)).toBe(slots);
      expect(fill(new ClusterState(after), flavorIn(world, 'high'), { on })).toHaveLength(slots);
    }
  });

  test('a host that is over the rule takes no more, and its VMs can still leave', () => {
    const world = mixed();
    apply(world, 'entitlement');
    for (const id of 'wxyz') boot(world, id, 'high', 'a');
    world.hosts[0] = { ...world.hosts[0], unitsPerCore: 0.5 };
    apply(world, 'entitlement');
    expect(ownOn(world, 'a')[ENTITLEMENT_CLASS]).toEqual({ total: 8000, reserved: 0 });
  });

  test('it is enforced only while the read shows all of it', () => {
    const world = mixed();
    expect(enforcedIn(world)).toBeUndefined();
    apply(world, 'entitlement');
    expect(enforcedIn(world)).toEqual(['entitlement']);

    for (const drifted of [
      { ...world, hosts: [...world.hosts, withProvider(sharedHost('new'))] },
      { ...world, flavors: [...world.flavors, flavor(1, 1, {}, { cloudId: 'new' })] },
    ]) {
      const { after, notes } = withEnforcement(drifted, {});
      expect(after.cluster.settings.enforced).toBeUndefined();
      expect(notes).toEqual([expect.stringContaining('1 change')]);
    }
  });

  test('an older VM that has moved is drift only where Headroom may not follow it', () => {
    const world = mixed();
    boot(world, 'older', 'high', 'a');
    apply(world, 'entitlement');
    world.vms[0].placement.host = 'b';
    const notesIf = (isKeptUp) =>
      withEnforcement(world, { entitlement: { decision: TO_ENFORCE, isKeptUp } }).notes;
    expect([notesIf(true).length, notesIf(false).length]).toEqual([0, 1]);
  });

  test('a floor is promised only to a VM that has its shares', () => {
    const world = mixed();
    boot(world, 'older', 'high', 'a');
    apply(world, 'entitlement');
    boot(world, 'newer', 'high', 'b');
    const promiseTo = (id) => {
      const state = new ClusterState(withEnforcement(world, {}).after);
      return describeGuarantee(state.vm(id), state, { isRealCloud: true });
    };
    expect(promiseTo('older')).toContain('None yet');
    expect(promiseTo('newer')).toContain('once every VM on its host has its shares');
  });

  test('undoing lifts the limit while a VM asks, and then leaves the cloud as it was', () => {
    const world = mixed();
    const before = structuredClone(world);
    apply(world, 'entitlement');
    boot(world, 'newer', 'high', 'a');

    apply(world, 'entitlement', { undo: true });
    expect(world.flavors).toEqual(before.flavors);
    expect(ownOn(world, 'b')[ENTITLEMENT_CLASS]).toEqual({ total: UNLIMITED_TOTAL, reserved: 0 });
    expect(propose(world, 'entitlement', { undo: true })).toMatchObject({
      changes: [],
      askingVms: [{ id: 'newer' }],
    });

    world.vms = [];
    expect(apply(world, 'entitlement', { undo: true }).map(({ isUpkeep }) => isUpkeep)).toEqual([
      true,
      true,
      true,
    ]);
    const hosts = before.hosts.map((host) => ({
      ...host,
      provider: { ...host.provider, own: {} },
    }));
    expect(world).toEqual({ ...before, hosts });
  });

  test('shares that a cgroup v2 host would refuse are scaled together', () => {
    const world = mixed();
    world.flavors.push({ ...HIGH, name: 'wide', vcpus: 32, cloudId: 'wide' });
    apply(world, 'entitlement');
    expect(
      ['wide', 'high'].map((name) => flavorIn(world, name).extraSpecs['quota:cpu_shares']),
    ).toEqual(['8192', '512']);
  });
});

test("a flavor's cap counts its older VMs, and an aggregate's lower cap", () => {
  const world = cloudOf([sharedHost('a'), sharedHost('b')], {
    flavors: [flavor(1, 1, { 'headroom:max_per_host': '3' }, { name: 'db.1' }), flavor(1)],
    aggregates: [{ name: 'small', hosts: ['b'], metadata: { 'max_per_flavor:db.1': '1' } }],
  });
  boot(world, 'older', 'db.1', 'a');
  boot(world, 'other', 's1.1', 'a');
  apply(world, 'flavor-cap');
  expect(['a', 'b'].map((on) => slotsInNova(world, 'db.1', on))).toEqual([2, 1]);
  expect(flavorIn(world, 's1.1').extraSpecs).toEqual({});
});

describe('classes', () => {
  const classed = () =>
    cloudOf([sharedHost('a', { cpuRatio: 8 }), sharedHost('b', { cpuRatio: 8 })], {
      flavors: [
        flavor(2, 1, {}, { name: 'c2', class: 'compute' }),
        flavor(2, 1, {}, { name: 'g2' }),
      ],
    });
  const classHosts = { compute: ['a'] };
  const hostsFor = (world, name) => ['a', 'b'].filter((on) => slotsInNova(world, name, on) > 0);

  test('each keeps to its hosts, and a compute-optimised host is not overcommitted', () => {
    const world = classed();
    expect(propose(world, 'flavor-class').lack).toContain('No class has hosts');
    apply(world, 'flavor-class', { classHosts });
    expect([hostsFor(world, 'c2'), hostsFor(world, 'g2')]).toEqual([['a'], ['b']]);
    expect(slotsInNova(world, 'c2', 'a')).toBe(32);
    apply(world, 'aggregate-ratios');
    expect(slotsInNova(world, 'c2', 'a')).toBe(4);
    expect(enforcedIn(world)).toEqual(['flavor-class', 'aggregate-ratios']);
  });

  test('after undoing, a VM that requires the trait may go to any host', () => {
    const world = classed();
    const before = structuredClone(world);
    apply(world, 'flavor-class', { classHosts });
    boot(world, 'newer', 'c2', 'a');
    apply(world, 'flavor-class', { undo: true });
    expect(world.hosts.map(({ traits }) => traits)).toEqual(
      Array(2).fill(['CUSTOM_HEADROOM_CLASS_COMPUTE']),
    );
    world.vms = [];
    apply(world, 'flavor-class', { undo: true });
    expect(world).toEqual(before);
  });

  test("disk limits go to the class's flavors, except beside a limit that libvirt takes only alone", () => {
    const world = classed();
    world.cluster.settings.flavorClasses = [
      { name: 'compute', diskIops: 500, diskMiBPerSecond: 2 },
    ];
    world.flavors[0].extraSpecs = { 'quota:disk_read_iops_sec': '9' };
    apply(world, 'flavor-class');
    expect(world.flavors[0].extraSpecs).toMatchObject({ 'quota:disk_total_bytes_sec': '2097152' });
    expect(world.flavors[0].extraSpecs).not.toHaveProperty('quota:disk_total_iops_sec');
  });

  test("someone else's aggregate is not taken over", () => {
    const world = classed();
    world.aggregates.push({ name: 'class-compute', hosts: ['b'], metadata: {} });
    expect(() => propose(world, 'flavor-class', { classHosts })).toThrow(
      'named class-compute already',
    );
  });
});

test('a ratio goes to nova.conf where Nova is known, or has been seen, to overwrite it', () => {
  const hosts = [sharedHost('a', { fixedRatios: ['cpuRatio'] }), sharedHost('b'), sharedHost('c')];
  const world = cloudOf(
    hosts.map((each) => ({ ...each, cpuRatio: 4 })),
    {
      flavors: [],
      aggregates: [
        { name: 'all', hosts: ['a', 'b', 'c'], metadata: { cpu_allocation_ratio: '2' } },
      ],
    },
  );
  const formerRatios = [{ host: 'b', ratio: 'cpuRatio', value: 4 }];
  const { changes } = propose(world, 'aggregate-ratios', { formerRatios });
  expect(changes.map(({ inConf }) => inConf)).toEqual([true, true, false]);
});

test('names that Placement would not tell apart stay apart', () => {
  const names = ['m1.small', 'm1-small', 'M1.small', 'm1_small', 'größe', 'x'.repeat(255)];
  const classes = names.map((name) => ownName(CAP_PREFIX, name));
  expect(new Set(classes).size).toBe(names.length);
  for (const name of classes) expect(name).toMatch(/^CUSTOM_[A-Z0-9_]{1,248}$/);
  expect(ownProviderId('68656164-0000-4000-8000-000000000001')).toBe(
    '00000000-0000-4000-8000-000000000001',
  );
});
