import { expect, test } from 'vitest';
import { hasPinConflict } from '@/lib/capacity/fleet';
import { cluster, pinned, pinnedHost, vm } from '@/test/builders';
import { end, planFor, runOut } from '@/test/plans';
import { ADMIN, reloaded, step, store, useRuntime } from '@/test/services';
import { runAll } from '../plans/run';
import { repinVm } from './repin';
import { resizeVm } from './resize';

useRuntime();

const domain = { hosts: ['a'], mostVcpus: 2, floatsOn: null, shares: null, partition: null };

function running(id, cpu) {
  return {
    ...vm(id, pinned(1)),
    state: 'running',
    placement: { host: 'a', cells: [{ cell: 0, pins: [cpu] }] },
    domain,
  };
}

/** One host with the cores 0,2 and 1,3. */
function stored(vms, parts) {
  const hosts = [pinnedHost('a', { cpus: 4, threads: 2 })];
  return store(
    cluster(hosts, {
      settings: { platform: 'libvirt' },
      flavors: [pinned(2), pinned(4)],
      vms,
      ...parts,
    }),
  );
}

const pinsOf = async (name, id) => (await reloaded(name)).vm(id).placement.cells[0].pins;

test('a repin holds its new pins from the start, and frees the old at its end', async () => {
  const name = await stored([running('v', 0), running('w', 1)]);
  const id = await repinVm(ADMIN, name, 'v', { cpus: '3' });
  for (const cpus of ['0', '3'])
    await expect(repinVm(ADMIN, name, 'w', { cpus })).rejects.toThrow('is taken');
  await end(await step(id));
  expect(await pinsOf(name, 'v')).toEqual([3]);
  await repinVm(ADMIN, name, 'w', {});
  expect(hasPinConflict((await reloaded(name)).host('a'))).toBe(false);
});

test('a VM that grows live keeps its pin, and nothing awaits confirmation', async () => {
  const name = await stored([running('v', 3)]);
  const operation = await step(await resizeVm(ADMIN, name, 'v', { flavor: 'p2.1' }));
  await end(operation);
  const grown = (await reloaded(name)).vm('v');
  expect([operation.cold, grown.cloudState, grown.claim, grown.placement.cells[0].pins[0]]).toEqual(
    [false, undefined, null, 3],
  );
  expect((await step(await resizeVm(ADMIN, name, 'v', { flavor: 'p4.1' }))).cold).toBe(true);
});

test('a resize is charged its whole new size once', async () => {
  const name = await stored([running('v', 3)], {
    projects: [{ name: 'default', quota: { vcpus: 3 } }],
  });
  await expect(resizeVm(ADMIN, name, 'v', { flavor: 'p4.1' })).rejects.toThrow('Nothing was sent');
  await resizeVm(ADMIN, name, 'v', { flavor: 'p2.1' });
});

test('a plan repins, and then starts the VM that needs a whole core', async () => {
  const wanted = vm('wanted', pinned(2, 1, { 'hw:cpu_thread_policy': 'require' }));
  const name = await stored([running('v', 0), running('w', 1), wanted]);
  const plan = await planFor(name, { kind: 'make-room', vmIds: ['wanted'] });
  expect(plan.result.steps.map(({ kind }) => kind)).toEqual(['repin', 'start']);
  await runAll(ADMIN, name, plan.id);
  expect((await runOut(plan, name)).run).toBe('done');
  expect(await pinsOf(name, 'wanted')).toEqual([0, 2]);
});
