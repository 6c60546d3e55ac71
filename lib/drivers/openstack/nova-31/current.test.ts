import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { requirementsOf } from '@/lib/model/requirements';
import { carryOut, commandFor, named } from '@/test/drivers';
import { useLab } from '@/test/openstack-tapes';
import { atRest, booter, otherClient } from '@/test/openstack-tapes/actors';

/* The tapes of this folder are of Nova 31, and the others of Nova 26. */

const lab = await useLab('current');
const nova = otherClient(lab);
const cloud = lab.connect();
const seeded = await cloud.read(null);
const boot = booter(lab, nova, seeded);

await boot('two-nodes', 'gp.large', { image: 'img-numa2', host: 'cmp-03' });
await boot('on-new-cpu', 'gp.small', { host: 'cmp-05' });
await boot('with-tpm', 'gp.tpm', { host: 'cmp-03' });
const failed = await boot('refused', 'pin.wide', { host: 'cmp-04' });
const picture = await cloud.read(null);
const vmNamed = (name) => named(picture.vms, name);

describe('a read', () => {
  it("has each host's CPU and hypervisor, from the list that does not call the hosts", async () => {
    await lab.connect().read(null);
    expect(lab.sent(/os-hypervisors/).every((each) => each.endsWith('compute 2.87'))).toBe(true);
    expect(named(picture.hosts, 'cmp-04').hypervisorVersion).toBe(8_001_000);
    expect(named(picture.hosts, 'cmp-05').cpu.flags).toContain('avx512f');
  });

  it('has the nodes that an image gives a server of a plain flavor', () => {
    const vm = vmNamed('two-nodes');
    expect([vm.imageProperties.hw_numa_nodes, requirementsOf(vm).cells.length]).toEqual(['2', 2]);
    expect(vm.placement.cells.map(({ cell }) => cell).sort()).toEqual([0, 1]);
  });

  it('has the fault of a server that found no host, and its request leads back to it', async () => {
    const { fault, placement } = vmNamed('refused');
    expect([fault.message, placement]).toEqual([expect.stringContaining('No valid host'), null]);
    expect(await cloud.records.findVm(fault.requestId)).toBe(failed.id);
  });

  it('has that fault too if the server was deleted before any read saw it', async () => {
    const { id } = await boot('given-up', 'pin.wide', { host: 'cmp-04' });
    await nova.send('DELETE', `/servers/${id}`);
    const { deletedFailures } = await cloud.read(picture.cursor);
    expect(deletedFailures).toMatchObject([
      { name: 'given-up', fault: { message: expect.stringContaining('No valid host') } },
    ]);
  });

  it("takes the default zone from a host that has no aggregate's", async () => {
    lab.alter(/os-aggregates/, (body) => Object.assign(body, { aggregates: [] }));
    lab.alter(/os-services/, ({ services }) => {
      for (const service of services) service.zone = 'az1';
    });
    expect((await lab.connect().read(null)).settings.defaultZone).toBe('az1');
  });

  it('fails if a cell has stopped answering while the servers were listed', async () => {
    lab.alter(/os-services/, ({ services }) => {
      if (lab.sent(/servers\/detail/).length > 0) services.push({ host: 'far', status: 'UNKNOWN' });
    });
    await expect(lab.connect().read(null)).rejects.toThrow('cannot reach the cell of far');
  });

  it('finds Nova where the catalog names no version', async () => {
    lab.alter(/auth\/tokens/, ({ token }) => {
      const { endpoints } = token.catalog.find(({ type }) => type === 'compute');
      for (const each of endpoints) each.url = each.url.replace(/\/v2\.1$/, '');
    });
    expect(await lab.connect().check()).toMatchObject({ ok: true });
  });

  it('charges no root disk for a server that names an image but boots from a volume', async () => {
    const { id } = vmNamed('web-1');
    lab.alter(/servers\/detail/, ({ servers }) => {
      for (const each of servers.filter((server) => server.id === id))
        each['os-extended-volumes:volumes_attached'] = [{ id: 'root' }];
    });
    const allocations = { provider: { resources: { VCPU: 2, MEMORY_MB: 4096 } } };
    lab.answer(new RegExp(`/allocations/${id}`), () => ({ body: { allocations } }));
    expect(requirementsOf(named((await lab.connect().read(null)).vms, 'web-1')).diskGiB).toBe(0);
  });
});

describe('under unified limits', () => {
  it('a limit that is not registered is none, and one of 0 is 0', async () => {
    const registered_limits = [
      { resource_name: 'servers', default_limit: 10 },
      { resource_name: 'class:MEMORY_MB', default_limit: 0 },
      { resource_name: 'class:PCPU', default_limit: 8 },
    ];
    lab.answer(/v3\/registered_limits/, () => ({ body: { registered_limits } }));
    lab.answer(/v3\/limits/, () => ({ body: { limits: [] } }));
    lab.alter(/os-quota-sets/, ({ quota_set }) => Object.assign(quota_set, { cores: 0, ram: 0 }));
    expect(named((await lab.connect().read(null)).projects, 'web').quota).toMatchObject({
      vcpus: null,
      memoryMiB: 0,
      dedicatedCpus: 8,
    });
  });

  it('a quota that Nova drops is not called applied', async () => {
    const quota_set = { instances: 10, cores: 20, ram: 1024 };
    lab.answer(/PUT .*os-quota-sets/, () => ({ body: { quota_set } }));
    const quota = { vms: 10, vcpus: 100, memoryMiB: 1024 };
    const change = {
      project: { ...named(picture.projects, 'web'), quota },
      setsQuota: true,
      allow: [],
      deny: [],
    };
    await expect(cloud.catalog.saveProject(change)).rejects.toThrow('cores at 20 instead of 100');
  });
});

describe('a refused live move says whose fault it is', () => {
  it("the hosts', for a CPU that the destination lacks, and the history has it", async () => {
    const vm = vmNamed('on-new-cpu');
    const outcome = await carryOut(cloud, commandFor('migrate', vm, 'cmp-03'), lab);
    expect(outcome).toMatchObject({ state: 'failed', refusal: 'hosts' });
    expect(await cloud.records.historyOf(vm.id)).toMatchObject({
      owner: { name: 'admin' },
      actions: [
        { action: 'live-migration', by: 'admin', error: expect.any(String) },
        { action: 'create', error: null },
      ],
    });
  });

  it("the VM's, for a TPM", async () => {
    const sent = cloud.send(commandFor('migrate', vmNamed('with-tpm'), 'cmp-05'));
    await expect(sent).rejects.toMatchObject({ refusal: 'vm' });
  });
});

it('a member of an anti-affinity group waits for the host that another has just left', async () => {
  const [leaving, following] = [vmNamed('upf-1'), vmNamed('upf-2')];
  const whyWait = (vm) => cloud.whyWait(commandFor('migrate', vm, 'cmp-01'));
  expect(await whyWait(following)).toBeNull();

  const server_group = { name: 'apart', policy: 'anti-affinity' };
  const group = (await nova.send('POST', '/os-server-groups', { server_group })).server_group.id;
  const first = await boot('first', 'gp.small', { host: 'cmp-01', hints: { group } });
  const move = { 'os-migrateLive': { host: 'cmp-03', block_migration: 'auto' } };
  await nova.send('POST', `/servers/${first.id}/action`, move);
  await atRest(lab, nova, first.id);

  const second = await boot('second', 'gp.small', { host: 'cmp-01', hints: { group } });
  expect(second.status, 'Nova still counts the first there').toBe('ERROR');
  expect(await whyWait({ ...leaving, group: 'apart' })).toContain('has just left cmp-01');
  expect(await whyWait(following)).toBeNull();
  await nova.send('DELETE', `/servers/${first.id}`);
  await sleep(2 * lab.pauseMs);
  expect(await whyWait({ ...leaving, group: 'apart' })).toContain('has just left cmp-01');
});
