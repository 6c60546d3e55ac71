import { describe, expect, it } from 'vitest';
import { byName, sum } from '@/lib/model/collections';
import { whyNot } from '@/lib/model/operation';
import { requirementsOf } from '@/lib/model/requirements';
import { shapeOf } from '@/lib/model/shape';
import { named, stateFrom } from '@/test/drivers';
import { useLab } from '@/test/openstack-tapes';
import { otherClient } from '@/test/openstack-tapes/actors';

const lab = await useLab('read');
const nova = otherClient(lab);
const picture = await lab.connect().read(null);
const vmNamed = (name) => named(picture.vms, name);

/** Reads again, with the lab's server of that name changed. */
async function readWithServer(name, change) {
  lab.alter(/servers\/detail/, ({ servers }) =>
    servers.filter((each) => each.name === name).forEach(change),
  );
  const read = await lab.connect().read(null);
  stateFrom(read, 'openstack');
  return { ...read, vm: read.vms.find((vm) => vm.id === vmNamed(name).id) };
}

describe('a whole read', () => {
  it('has everything, though Nova gives five to a page', () => {
    expect(picture).toMatchObject({ hasAllVms: true, novaReleases: [26], policy: null });
    expect(picture.vms).toHaveLength(30);
    expect(picture.flavors).toHaveLength(17);
    expect(picture.hosts.map((host) => host.name)).toEqual(
      [1, 2, 3, 4, 5, 6].map((n) => `cmp-0${n}`),
    );
    expect(named(picture.aggregates, 'general')).toEqual({
      name: 'general',
      hosts: ['cmp-05', 'cmp-06'],
      metadata: { owner: 'Platform team, floor 2', tier: 'silver' },
    });
    expect(named(picture.projects, 'telco').quota).toMatchObject({ vms: 100, vcpus: 400 });
    expect(picture.groups).toMatchObject([{ name: 'upf-apart', policy: 'anti-affinity' }]);
  });

  it('counts capacity and use as Placement does', () => {
    const state = stateFrom(picture, 'openstack');
    expect(state.host('cmp-01')).toMatchObject({
      spec: { known: 'totals', status: 'enabled' },
      capacity: { dedicatedCpus: 20, sharedVcpus: 32, memoryMiB: 126_976, diskGiB: 900 },
      used: { dedicatedCpus: 14, sharedVcpus: 4, memoryMiB: 36_864, diskGiB: 200 },
    });
    expect(state.host('cmp-01').traits).toContain('CUSTOM_LOW_LATENCY');
    // Eight pinned vCPUs and an emulator thread.
    expect(state.host('cmp-02').used.dedicatedCpus).toBe(9);
    expect(state.host('cmp-06').capacity).toMatchObject({ dedicatedCpus: 0, sharedVcpus: 192 });
  });

  it('reads pins, pages and nodes, and invents no emulator CPU', () => {
    expect(vmNamed('upf-1')).toMatchObject({ group: 'upf-apart', project: 'telco', zone: null });
    expect(vmNamed('upf-1').placement.cells).toMatchObject([{ pageSizeKiB: 1024 ** 2 }]);
    expect(
      vmNamed('ran-du-1')
        .placement.cells.map(({ cell }) => cell)
        .sort(),
    ).toEqual([0, 1]);
    expect(Object.keys(vmNamed('probe-1').placement.cells[0])).toEqual(['cell', 'pins']);
    expect(vmNamed('sbc-standby')).toMatchObject({
      state: 'stopped',
      placement: { host: 'cmp-03' },
    });
    for (const { flavor, placement } of picture.vms) {
      expect(placement.cells).toHaveLength(shapeOf(flavor).cells.length);
      expect(sum(placement.cells, ({ pins }) => pins.length)).toBe(
        shapeOf(flavor).pinnedVcpus.length,
      );
    }
  });

  it('loads a flavor that breaks our rule for priority', () => {
    expect(vmNamed('api-1').flavor).toBe(named(picture.flavors, 'prio.high'));
  });

  it('reports its progress', async () => {
    const stages = [];
    await lab.connect().read(null, (progress) => stages.push(progress));
    expect(stages).toContainEqual({ stage: 'Reading servers', done: 10, total: null });
    expect(stages).toContainEqual({ stage: 'Reading pins', done: 30, total: 30 });
  });

  it('fails whole if one page does, or a cell does not answer', async () => {
    lab.answer(/servers\/detail.*marker/, () => ({ status: 503 }));
    await expect(lab.connect().read(null)).rejects.toThrow('Nova failed (HTTP 503).');
    lab.alter(/os-services/, ({ services }) => services.push({ host: 'far-1', status: 'UNKNOWN' }));
    await expect(lab.connect().read(null)).rejects.toThrow('cannot reach the cell of far-1');
  });

  it('signs in again when its token is refused', async () => {
    const refusals = [{ status: 401 }];
    lab.answer(/os-aggregates/, () => refusals.pop());
    expect((await lab.connect().read(null)).vms).toEqual(picture.vms);
    expect(lab.sent(/auth\/tokens/)).toHaveLength(2);
  });

  it('reads groups past the first page, and tells equal names apart', async () => {
    const ids = [];
    for (let made = 0; made < 6; made++) {
      const server_group = {
        name: 'twin',
        policy: 'anti-affinity',
        rules: { max_server_per_host: 2 },
      };
      ids.push((await nova.send('POST', '/os-server-groups', { server_group })).server_group.id);
    }
    const { groups } = await lab.connect().read(null);
    for (const id of ids) await nova.send('DELETE', `/os-server-groups/${id}`);
    expect(byName(groups).size).toBe(7);
    expect(named(groups, `twin (${ids[5].slice(0, 8)})`)).toMatchObject({
      maxPerHost: 2,
      cloudId: ids[5],
    });
  });
});

describe('odd servers', () => {
  it('cleans a name of control characters', async () => {
    const { vm } = await readWithServer('web-1', (server) => {
      server.name = 'web\u0000\n1\ud800';
    });
    expect(vm.name).toBe('web 1');
  });

  it.each([
    ['paused', null, 3, { state: 'running', cloudState: 'paused' }],
    ['shelved_offloaded', null, 4, { state: 'stopped', cloudState: 'busy (shelving offloading)' }],
    ['error', null, 4, { state: 'stopped', cloudState: 'in error' }],
    ['active', 'image_uploading', 1, { state: 'running', cloudState: 'busy (image uploading)' }],
  ])('shows one that is %s, doing %s', async (vmState, task, power, expected) => {
    lab.answer(/os-migrations/, () => ({ body: { migrations: [] } }));
    const { vm } = await readWithServer('web-1', (server) => {
      server['OS-EXT-STS:vm_state'] = vmState;
      server['OS-EXT-STS:task_state'] = task;
      server['OS-EXT-STS:power_state'] = power;
    });
    expect(vm).toMatchObject({ ...expected, placement: { host: 'cmp-03' }, claim: null });
  });

  it('still counts one whose extra specs make no shape', async () => {
    const { vm, notes } = await readWithServer('db-1', ({ flavor }) => {
      flavor.extra_specs['hw:numa_nodes'] = '3';
    });
    expect(vm.movable).toBe(false);
    expect(requirementsOf(vm).dedicatedCpus).toBe(4);
    expect(notes.join()).toMatch(/extra specs that cannot be read.*db-1/);
  });

  it('keeps one that has lost its flavor, with what Placement has given it', async () => {
    const { flavor, id } = vmNamed('web-1');
    const { sharedVcpus, memoryMiB, diskGiB } = shapeOf(flavor);
    const { vm, notes } = await readWithServer('web-1', (server) => {
      server.flavor = {};
    });
    expect(vm).toMatchObject({ id, flavor: { standIn: 'measured' } });
    expect(shapeOf(vm.flavor)).toMatchObject({ sharedVcpus, memoryMiB, diskGiB });
    expect(notes).toContain('The sizes of some servers are unknown, so they are not moved: web-1.');
  });

  it('counts swap as disk, and no root disk on a volume', async () => {
    const { vm } = await readWithServer('web-1', (server) => {
      server.image = '';
      server.flavor.swap = 1500;
    });
    expect(shapeOf(vm.flavor).diskGiB).toBe(2);
  });

  it('finds the pins of one that its image pins', async () => {
    const allocations = { provider: { resources: { PCPU: 4 } } };
    lab.answer(new RegExp(`/allocations/${vmNamed('db-1').id}`), () => ({ body: { allocations } }));
    const { vm } = await readWithServer('db-1', ({ flavor }) =>
      Object.assign(flavor, { extra_specs: {} }),
    );
    expect(vm.placement).toEqual(vmNamed('db-1').placement);
    expect(vm.flavor.extraSpecs).toEqual({});
    expect(requirementsOf(vm).dedicatedCpus).toBe(4);
  });

  it('binds one to the zone that Nova says was asked for', async () => {
    const { vm } = await readWithServer('web-1', (server) => {
      server.pinned_availability_zone = 'az-a';
    });
    expect(vm.zone).toBe('az-a');
    expect(vm.presumedZone).toBeUndefined();
  });

  it("presumes its host's zone where Nova does not say which was asked for", () => {
    const zoneOf = ({ placement }) => (placement.host === 'cmp-06' ? 'az-b' : 'az-a');
    const placed = picture.vms.filter(({ placement }) => placement);
    expect(new Set(placed.map(zoneOf))).toEqual(new Set(['az-a', 'az-b']));
    expect(placed.map((vm) => [vm.zone, vm.presumedZone])).toEqual(
      placed.map((vm) => [null, zoneOf(vm)]),
    );
  });

  it('frees one that Nova says has no zone, though Headroom once asked for one', async () => {
    const { vm } = await readWithServer('web-1', (server) => {
      server.pinned_availability_zone = null;
      server.metadata['headroom:zone'] = 'az-a';
    });
    expect([vm.zone, vm.presumedZone]).toEqual([null, undefined]);
  });

  it('keeps one whose project has been deleted', async () => {
    const gone = 'd'.repeat(32);
    const { vm, projects } = await readWithServer('web-1', (server) => {
      server.tenant_id = gone;
    });
    expect(named(projects, vm.project)).toMatchObject({ cloudId: gone, quota: { vms: null } });
  });

  it('gives up pins that do not match the flavor', async () => {
    lab.alter(/topology/, ({ nodes }) => nodes.push(nodes[0]));
    expect(named((await lab.connect().read(null)).vms, 'db-1').placement.cells).toEqual([]);
  });
});

describe('an allocation without a server', () => {
  const consumer = '99999999-9999-4999-8999-999999999999';
  const path = `/allocations/${consumer}`;
  const resources = { VCPU: 3, MEMORY_MB: 1024, DISK_GB: 10 };

  it('holds its room until it is removed, and nothing may be done to it', async () => {
    const { hypervisors } = await nova.get('/os-hypervisors/detail');
    const provider = hypervisors.find(({ service }) => service.host === 'cmp-05').id;
    const project_id = named(picture.projects, 'web').cloudId;
    const allocations = { [provider]: { resources } };
    await nova.send('PUT', path, { allocations, project_id, user_id: 'gone' }, 'placement');
    const cloud = lab.connect();
    const whole = await cloud.read(null);
    const later = await cloud.read(whole.cursor);
    await nova.send('DELETE', path, undefined, 'placement');
    const last = await cloud.read(later.cursor);

    const useOf = (read) => stateFrom(read, 'openstack').host('cmp-05').used;
    expect(useOf(whole).sharedVcpus - useOf(picture).sharedVcpus).toBe(3);
    expect(useOf(whole).memoryMiB - useOf(picture).memoryMiB).toBe(1024);
    const standIn = named(later.vms, `Allocation ${consumer}`);
    expect(standIn).toMatchObject({ project: 'web', placement: { host: 'cmp-05' } });
    expect(whyNot('delete', standIn, standIn.cloudState, null)).toContain('placement audit');
    expect([later.deletedVmIds, last.deletedVmIds].map((ids) => ids.includes(standIn.id))).toEqual([
      false,
      true,
    ]);
  });

  it('is not one of a server that was created or moved during the read', async () => {
    lab.alter(/servers\/detail/, (body) => {
      body.servers = body.servers.filter(({ name }) => name !== 'web-1');
      for (const each of body.servers) {
        if (each.name === 'bastion') each['OS-EXT-SRV-ATTR:host'] = 'cmp-06';
      }
    });
    const { vms } = await lab.connect().read(null);
    expect([vms.length, vms.filter(({ flavor }) => flavor.standIn)]).toEqual([29, []]);
  });
});

describe('odd hosts, flavors and projects', () => {
  it('leaves out bare metal with its servers', async () => {
    lab.alter(/os-hypervisors/, ({ hypervisors }) => {
      for (const each of hypervisors)
        if (each.service.host === 'cmp-06') each.hypervisor_type = 'ironic';
    });
    const read = await lab.connect().read(null);
    expect(stateFrom(read, 'openstack').vms.size).toBe(25);
    expect(named(read.aggregates, 'general').hosts).toEqual(['cmp-05']);
    expect(read.notes.join()).toMatch(/bare metal.*cmp-06/);
  });

  it('keeps the servers of hosts that Placement does not know', async () => {
    lab.alter(/resource_providers /, (body) => Object.assign(body, { resource_providers: [] }));
    const state = stateFrom(await lab.connect().read(null), 'openstack');
    expect(state.host('cmp-01')).toMatchObject({ spec: { known: 'name' }, used: { vms: 5 } });
  });

  it('keeps child providers apart, with their own traits', () => {
    const { resources, providers, traits } = named(picture.hosts, 'cmp-03');
    expect(resources).toEqual({ VGPU: 5 });
    expect(providers).toMatchObject([
      { resources: { VGPU: 3 }, traits: ['CUSTOM_VGPU_SMALL'] },
      { resources: { VGPU: 2 }, traits: ['CUSTOM_VGPU_LARGE'] },
    ]);
    expect(traits).not.toContain('CUSTOM_VGPU_LARGE');
  });

  it('leaves out a flavor that Nova could not boot, and says why', async () => {
    lab.alter(/flavors\/detail/, ({ flavors }) => {
      for (const each of flavors)
        if (each.name === 'gp.small') each.extra_specs = { 'hw:cpu_policy': 'fast' };
    });
    const { flavors, notes } = await lab.connect().read(null);
    expect(flavors).toHaveLength(16);
    expect(notes.join()).toContain(
      'Flavor gp.small is left out. hw:cpu_policy: "fast" is not one of',
    );
  });

  it('names equal projects after their domains', async () => {
    lab.alter(/v3\/projects$/, ({ projects }) => {
      Object.assign(named(projects, 'telco'), { name: 'web', domain_id: 'sales' });
    });
    const { vms } = await lab.connect().read(null);
    expect(named(vms, 'upf-1').project).toBe('web (sales)');
    expect(named(vms, 'db-1').project).toBe('web (Default)');
  });
});
