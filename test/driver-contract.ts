import { expect, it } from 'vitest';
import { isHeadroomError } from '@/lib/model/errors';
import { carryOut, commandFor, follow } from './drivers';

/**
 * What services may expect of every driver. The tests run in order, on one VM. `subject()` gives:
 *
 * - `driver`, and `vm`, which runs on the first of `hosts` and may move between the two;
 * - `badHost`, which does not take it, and `idleHost`, which may go into maintenance;
 * - `register(command)`, if the driver needs the operation stored first;
 * - `pauseMs` between looks, and for a real cloud `locate(vm)`, the host that a new read shows.
 */
export function driverContract(subject) {
  let vm = null;

  async function run(kind, to?, how = carryOut) {
    const { driver, pauseMs, register } = subject();
    vm ??= subject().vm;
    const command = commandFor(kind, vm, to);
    await register?.(command);
    const outcome = await how(driver, command, { pauseMs });
    const expected = {
      migrate: { placement: { host: to, cells: [] } },
      start: { state: 'running', placement: { host: to, cells: [] } },
      stop: { state: 'stopped' },
    }[kind];
    vm = { ...vm, ...(outcome.report ?? (outcome.state === 'succeeded' ? expected : {})) };
    return outcome;
  }

  async function expectRunningOn(index) {
    const { hosts, locate } = subject();
    expect(vm).toMatchObject({ state: 'running', placement: { host: hosts[index] } });
    expect(vm.cloudState).toBeUndefined();
    if (locate) expect(await locate(vm)).toBe(hosts[index]);
  }

  it('migrates, with progress that never falls, and says the same when asked again', async () => {
    const outcome = await run('migrate', subject().hosts[1], async (driver, command, options) => {
      const sent = { ...command, receipt: await driver.send(command) };
      const first = await follow(driver, sent, options);
      await driver.abort(sent);
      expect({ ...(await driver.observe(sent)), seen: first.seen }).toEqual(first);
      return first;
    });
    expect(outcome.state).toBe('succeeded');
    expect(outcome.seen.some((progress) => progress > 0)).toBe(true);
    expect(outcome.seen.every((progress) => progress >= 0 && progress <= 1)).toBe(true);
    expect(outcome.seen).toEqual(outcome.seen.toSorted((a, b) => a - b));
    await expectRunningOn(1);
  });

  it('finds a command again after its receipt was lost', async () => {
    const outcome = await run('migrate', subject().hosts[0], async (driver, command, options) => {
      await driver.send(command);
      return follow(driver, command, options);
    });
    expect(outcome.state).toBe('succeeded');
    await expectRunningOn(0);
  });

  it('cancels a migration, however often it is asked to', async () => {
    const outcome = await run('migrate', subject().hosts[1], async (driver, command, options) => {
      const sent = { ...command, receipt: await driver.send(command) };
      return follow(driver, sent, { ...options, beforeLook: () => driver.abort(sent) });
    });
    expect(outcome.state).toBe('cancelled');
    await expectRunningOn(0);
  });

  it('leaves the VM where it was if the destination does not take it', async () => {
    const outcome = await run('migrate', subject().badHost).catch((error) => {
      if (!isHeadroomError(error)) throw error;
      return { state: 'failed', error: error.message };
    });
    expect(outcome).toMatchObject({
      state: 'failed',
      error: expect.stringContaining(subject().badHost),
    });
    await expectRunningOn(0);
  });

  it('fails a command that never arrived, and does not send it then', async () => {
    const outcome = await run('stop', undefined, (driver, command, options) =>
      follow(driver, { ...command, sentAt: new Date(Date.now() - 200_000) }, options),
    );
    expect(outcome).toMatchObject({
      state: 'failed',
      error: 'The command never reached the cloud.',
    });
    await expectRunningOn(0);
  });

  it('stops and starts', async () => {
    expect((await run('stop')).state).toBe('succeeded');
    expect(vm.state).toBe('stopped');
    expect((await run('start', subject().hosts[0])).state).toBe('succeeded');
    await expectRunningOn(0);
  });

  it('takes a host out of service and back, however often it is asked to', async () => {
    const { driver, idleHost } = subject();
    for (const status of ['maintenance', 'maintenance', 'enabled', 'enabled']) {
      expect(await driver.setHostStatus(idleHost, status)).toBe(status);
    }
  });
}
