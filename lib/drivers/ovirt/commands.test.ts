import { describe, expect, it } from 'vitest';
import { carryOut, commandFor, named } from '@/test/drivers';
import { connect } from '@/test/ovirt-engine/connect';

describe('commands', () => {
  it("names the host without forcing it, and passes on the engine's refusal", async () => {
    const { cloud, vm, engine, actions } = await connect();
    named(engine.hosts, 'ovh-3').memory = String(8 * 1024 ** 3);
    await expect(
      cloud.send(commandFor('migrate', await vm('db-1'), 'ovh-3')),
    ).rejects.toMatchObject({
      name: 'HeadroomError',
      message: expect.stringMatching(
        /: Cannot migrate VM\. The host ovh-3 has too little memory\.$/,
      ),
    });
    expect(actions().map(({ body }) => body)).toEqual([{ host: { id: 'host-ovh-3' } }]);
  });

  it('reports a start that fails, with the reason', async () => {
    const { cloud, vm } = await connect({ failingHosts: ['ovh-3'] });
    expect(await carryOut(cloud, commandFor('start', await vm('spare-1'), 'ovh-3'))).toMatchObject({
      state: 'failed',
      error:
        'The engine took the command to start, but spare-1 is stopped. Host ovh-3 gave an error.',
      report: { state: 'stopped', placement: null },
    });
  });

  it("does not cancel someone else's migration", async () => {
    const { cloud, vm, actions } = await connect({ migrationMs: 60_000 });
    const db = await vm('db-1');
    await cloud.send(commandFor('migrate', db, 'ovh-2'));
    await cloud.abort(commandFor('migrate', db, 'ovh-3'));
    expect(actions()).toHaveLength(1);
  });

  it('does not know the outcome while the engine has lost the VM', async () => {
    const { cloud, vm, engine } = await connect({ migrationMs: 60_000 });
    const command = commandFor('migrate', await vm('db-1'), 'ovh-2');
    await cloud.send(command);
    named(engine.vms, 'db-1').status = 'unknown';
    expect((await cloud.observe(command)).state).toBe('unknown');
  });

  it('neither creates nor deletes', async () => {
    const { cloud, vm } = await connect();
    const spare = await vm('spare-1');
    for (const command of [
      commandFor('delete', spare),
      commandFor('start', { ...spare, cloudId: undefined }, 'ovh-1'),
    ]) {
      await expect(cloud.send(command)).rejects.toThrow('neither creates nor deletes');
    }
  });

  it("leaves alone a host that runs VMs, and one in someone else's maintenance", async () => {
    const { cloud, engine, actions } = await connect();
    named(engine.hosts, 'ovh-3').status = 'maintenance';
    expect(await cloud.setHostStatus('ovh-1', 'maintenance')).toBe('enabled');
    expect(await cloud.setHostStatus('ovh-3', 'enabled')).toBe('disabled');
    expect(actions()).toEqual([]);
  });
});
