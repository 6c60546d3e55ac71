import { describe, expect, it } from 'vitest';
import { presetOf } from '@/lib/scheduler/presets';
import { findViolations } from '@/lib/scheduler/violations';
import { engineCluster, engineHost, engineVm, PLAIN_USER } from '@/test/ovirt-engine';
import { connect, read } from '@/test/ovirt-engine/connect';

const TWO_CLUSTERS = { clusters: [engineCluster('main'), engineCluster('edge')] };

describe('checking a connection', () => {
  it('fails until one of several clusters is chosen, and lists them', async () => {
    const { cloud } = await connect(TWO_CLUSTERS);
    expect(await cloud.check()).toMatchObject({
      ok: false,
      problem: 'choice',
      choices: { clusters: [{ name: 'main' }, { name: 'edge' }] },
    });
    await expect(cloud.read(null)).rejects.toThrow(
      'Choose a cluster. The engine has main and edge.',
    );
  });

  it.each([
    ['login', { password: 'hunter2' }],
    ['rights', { username: PLAIN_USER }],
    ['address', { cluster: 'nowhere' }],
  ])('finds a wrong %s', async (problem, changes) => {
    const result = await (await connect({}, changes)).cloud.check();
    expect(result).toMatchObject({ ok: false, problem });
    expect(result.message).not.toContain('hunter2');
  });

  it.each(['', '/', '/ovirt-engine', '/ovirt-engine/api/'])(
    'takes an address that ends in "%s"',
    async (ending) => {
      const { url, access } = await connect();
      const { cloud } = await connect({}, { ...access, url: url + ending });
      expect((await cloud.check()).summary).toBe(
        'oVirt, cluster main, 3 hosts, signed in as admin@internal',
      );
    },
  );
});

describe('reading', () => {
  it('gives hosts with their layout and load, and the free memory that the engine sees', async () => {
    const { state, vm, policy, flavors, notes } = await read();
    const { spec, capacity, used, sample, load } = state.host('ovh-1');
    expect(spec.cells[1]).toMatchObject({
      id: 1,
      memoryMiB: 32_768,
      cores: [
        [4, 12],
        [5, 13],
        [6, 14],
        [7, 15],
      ],
    });
    expect(capacity.memoryMiB - used.memoryMiB - used.overheadMiB).toBe(
      65_536 - 20_480 - 321 - 2 * 64,
    );
    expect(sample).toMatchObject({ cpuPercent: 14.5, memoryUsedMiB: 20_480, simulated: false });
    expect(load.cpuPercent).toBe(14.5);
    expect(vm('db-1')).toMatchObject({ highlyAvailable: true, cloudId: 'vm-db-1', movable: true });
    expect(vm('spare-1')).toMatchObject({ state: 'stopped', placement: null });
    expect(flavors.map(({ name }) => name)).toEqual(['2cpu-4gib', '2cpu-8gib', '4cpu-16gib']);
    expect(presetOf(policy).id).toBe('ovirt-none');
    expect([notes, findViolations(state)]).toEqual([[], []]);
  });

  it("follows the cluster's policy and overcommit", async () => {
    const cluster = engineCluster('main', {
      memory_policy: { over_commit: { percent: 150 } },
      scheduling_policy: { id: '5a2b0939-7d46-4b73-a469-e9c2c7fc6a53' },
      custom_scheduling_policy_properties: { property: [{ name: 'HighUtilization', value: '70' }] },
    });
    const { policy, state } = await read({ clusters: [cluster] });
    expect(policy).toMatchObject({ goal: 'consolidate', properties: { HighUtilization: 70 } });
    expect(state.host('ovh-3').capacity.memoryMiB).toBe(98_304 - 321);
    const custom = engineCluster('main', { scheduling_policy: { id: 'ours' } });
    expect((await read({ clusters: [custom] })).said).toContain('custom scheduling policy');
  });

  it('reads only the chosen cluster, and signs in again after a login has ended', async () => {
    const far = { cluster: { id: 'cluster-edge' } };
    const options = {
      ...TWO_CLUSTERS,
      hosts: [engineHost('a'), engineHost('b', far)],
      vms: [engineVm('x'), engineVm('y', far)],
    };
    const { cloud, engine } = await connect(options, { cluster: 'edge' });
    await cloud.check();
    engine.logins.clear();
    expect(await cloud.read(null)).toMatchObject({ hosts: [{ name: 'b' }], vms: [{ name: 'y' }] });
  });

  it('loads hosts in any state, however little is known of them', async () => {
    const hosts = [
      engineHost('flat', { numa_supported: 'false' }),
      engineHost('new', { status: 'installing', cpu: {}, memory: '0' }),
      engineHost('off', { status: 'down' }),
      engineHost('theirs', { status: 'maintenance' }),
    ];
    const picture = await read({
      hosts,
      vms: [engineVm('x', { on: 'flat', status: 'not_responding' })],
    });
    expect(picture.hosts.map(({ status, known }) => `${status} ${known}`)).toEqual([
      'enabled totals',
      'down name',
      'powered-off all',
      'disabled all',
    ]);
    expect(picture.vm('x')).toMatchObject({ state: 'running', cloudState: 'not responding' });
  });

  it('shows dedicated CPUs, and withholds the siblings of isolated ones', async () => {
    const vms = [
      engineVm('own', { on: 'ovh-1', cpu_pinning_policy: 'dedicated' }),
      engineVm('alone', { on: 'ovh-1', cpu_pinning_policy: 'isolate_threads' }),
    ];
    const { vm, state } = await read({
      vms,
      pins: { 'vm-own': [1, 9], 'vm-alone': [4, 5, 12, 13] },
    });
    expect(vm('own')).toMatchObject({
      movable: false,
      placement: { cells: [{ cell: 0, pins: [1, 9] }] },
    });
    expect(vm('alone').placement.cells).toEqual([{ cell: 1, pins: [4, 5] }]);
    expect(state.host('ovh-1').spec).toMatchObject({
      dedicatedSet: '1,4-5,9',
      sharedSet: '0,2-3,6-8,10-11,14-15',
    });
    expect(findViolations(state)).toEqual([]);
  });

  it('does not move a VM that is tied in a way that we cannot follow', async () => {
    const on = 'ovh-1';
    const topology = { sockets: 1, cores: 1, threads: 1 };
    const hosts = { host: [{ id: 'host-ovh-1' }] };
    const vms = [
      engineVm('manual', {
        on,
        cpu: { topology, cpu_tune: { vcpu_pins: { vcpu_pin: [{ vcpu: '0', cpu_set: '3' }] } } },
      }),
      engineVm('huge', {
        on,
        custom_properties: { custom_property: [{ name: 'hugepages', value: '2048' }] },
      }),
      engineVm('numa', { on, placement_policy: { affinity: 'migratable', hosts } }),
      engineVm('by-hand', { on, placement_policy: { affinity: 'user_migratable' } }),
      engineVm('pinned', { on, placement_policy: { affinity: 'pinned', hosts } }),
    ];
    const node = { numa_node_pins: { numa_node_pin: [{ index: '0' }] } };
    const picture = await read({
      vms,
      replies: { '/vms/vm-numa/numanodes': { vm_numa_node: [node] } },
    });
    expect(picture.vms.filter((vm) => vm.movable)).toEqual([]);
    expect(picture.vm('pinned').hostAffinity).toEqual({ rule: 'must', hosts: ['ovh-1'] });
    expect(picture.said).toMatch(/huge pages: huge.*NUMA nodes: numa.*vCPUs: manual/s);
  });
});
