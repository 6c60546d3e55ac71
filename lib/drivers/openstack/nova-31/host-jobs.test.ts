import { describe, expect, it, onTestFinished } from 'vitest';
import { AWAITING_CONFIRMATION } from '@/lib/model/vm';
import { carryOut, commandFor, follow, named } from '@/test/drivers';
import { startLocalServer } from '@/test/local-server';
import { useLab } from '@/test/openstack-tapes';
import { booter, otherClient } from '@/test/openstack-tapes/actors';

const lab = await useLab('host-jobs');
const nova = otherClient(lab);
const cloud = lab.connect();
const seeded = await cloud.read(null);
const boot = booter(lab, nova, seeded);
const readVm = async (name) => named((await cloud.read(null)).vms, name);

function resizeOf(vm, flavorName) {
  const claim = { host: 'cmp-03', cells: [], flavor: named(seeded.flavors, flavorName) };
  return { ...commandFor('resize', vm), vm: { ...vm, claim } };
}

describe('a resize', () => {
  it('is followed without its receipt, and holds the former size until it is reverted', async () => {
    const command = resizeOf(named(seeded.vms, 'sbc-1'), 'pin.medium');
    await cloud.send(command);
    const { state, report } = await follow(cloud, command, lab);
    expect([state, report.cloudState, report.placement.cells[0].pins.length]).toEqual([
      'succeeded',
      AWAITING_CONFIRMATION,
      4,
    ]);

    const resized = await readVm('sbc-1');
    expect(resized.claim).toMatchObject({ host: 'cmp-01', flavor: { vcpus: 2, memoryMiB: 4096 } });
    const claim = { ...command.vm.placement, flavor: command.vm.flavor };
    const reverted = await carryOut(
      cloud,
      { ...commandFor('revert', resized), vm: { ...resized, claim } },
      lab,
    );
    expect(reverted).toMatchObject({
      state: 'succeeded',
      report: { placement: command.vm.placement, cloudState: undefined },
    });
  });

  it("fails with Nova's reason where no host is found", async () => {
    const { id } = await boot('zoned', 'gp.small', { availability_zone: 'az-b' });
    const outcome = await carryOut(cloud, resizeOf(await readVm('zoned'), 'pin.small'), lab);
    expect(outcome).toMatchObject({
      state: 'failed',
      error: expect.stringContaining('No valid host'),
    });
    await nova.send('DELETE', `/servers/${id}`);
  });

  it('is not sent for a server that has been resized since it was seen', async () => {
    const vm = { ...named(seeded.vms, 'sbc-2'), flavor: named(seeded.flavors, 'pin.wide') };
    await expect(cloud.send(resizeOf(vm, 'pin.medium'))).rejects.toThrow(
      'has been moved or resized',
    );
  });
});

it.each([
  [undefined, false],
  [{ state: 'off' }, false],
  [{ host: 'cmp-05', state: 'off' }, false],
  [{ host: 'cmp-04', state: 'on' }, false],
  [{ host: 'cmp-04', state: 'off' }, true],
])("the power webhook's reply %j confirms that cmp-04 is off: %s", async (body, confirms) => {
  const hook = await startLocalServer(() => ({ body }));
  onTestFinished(hook.close);
  const fenced = lab.connect({ powerWebhook: hook.url }).fence('cmp-04');
  await (confirms
    ? expect(fenced).resolves.toBeUndefined()
    : expect(fenced).rejects.toThrow('but not with'));
});

describe('a dead host', () => {
  const host = 'cmp-04';
  const residents = seeded.vms.filter(({ placement }) => placement.host === host);
  const evacuationOf = (vm, to = 'cmp-03') =>
    commandFor('evacuate', vm, to, { fencedAt: new Date() });
  const servicePath = async () =>
    `/os-services/${(await nova.get('/os-services', { host })).services[0].id}`;

  it('that still answers is neither marked nor evacuated', async () => {
    expect(await cloud.setHostStatus(host, 'down')).toBe('enabled');
    await expect(cloud.send(evacuationOf(residents[0]))).rejects.toThrow('may have run since');
  });

  it('is not evacuated if Nova has heard from it since the confirmation', async () => {
    lab.alter(/os-services/, ({ services }) => {
      for (const service of services)
        Object.assign(service, { state: 'down', updated_at: '2999-01-01T00:00:00.000000' });
    });
    await expect(cloud.send(evacuationOf(residents[0]))).rejects.toThrow('may have run since');
  });

  it('leaves a VM in error where the destination refuses it, which a second try mends', async () => {
    await nova.send('PUT', await servicePath(), { forced_down: true });
    expect(await cloud.setHostStatus(host, 'down')).toBe('down');
    const vm = named(residents, 'db-2');
    expect(await carryOut(cloud, evacuationOf(vm, 'cmp-05'), lab)).toMatchObject({
      state: 'failed',
      report: { cloudState: 'in error', placement: { host } },
    });
    expect(await carryOut(cloud, evacuationOf(vm), lab)).toMatchObject({
      state: 'succeeded',
      report: { state: 'running', cloudState: undefined },
    });
  });

  it('counts each VM once, and stays out of service until it has cleaned up', async () => {
    for (const vm of residents.filter(({ name }) => name !== 'db-2'))
      expect((await carryOut(cloud, evacuationOf(vm), lab)).state).toBe('succeeded');
    expect((await cloud.read(null)).vms).toHaveLength(seeded.vms.length);
    await expect(cloud.setHostStatus(host, 'enabled')).rejects.toThrow(
      'has yet to clean up after 5 evacuations',
    );
  });

  it('leaves no allocation behind when it is removed', async () => {
    await nova.send('DELETE', await servicePath());
    const { hosts, vms } = await cloud.read(null);
    expect([hosts.map(({ name }) => name).includes(host), vms.length]).toEqual([
      false,
      seeded.vms.length,
    ]);
    const { allocations } = await nova.get(
      `/allocations/${residents[0].id}`,
      undefined,
      'placement',
    );
    expect(Object.keys(allocations)).toHaveLength(1);
  });
});
