import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { engineHost, engineVm, startOvirtEngine } from '../ovirt-engine';

export const isCommand = ({ method, url }) => method === 'POST' && url.pathname.includes('/vms/');

/**
 * The oVirt stand-in, slowed down so that a fault can land inside a call. `misbehave`, while it is
 * set, stands between each request and its answer. `vms` has the options of each VM, by name.
 */
export async function startCloud(random, hosts, vms) {
  const server = await startOvirtEngine({
    hosts: hosts.map((name) => engineHost(name)),
    vms: Object.entries(vms).map(([name, options]) => engineVm(name, options)),
    groups: [],
    migrationMs: random.between(300, 1200),
    async intercept(request, answer) {
      const lagMs = isCommand(request) ? 250 : 25;
      await sleep(lagMs);
      const reply = await (cloud.misbehave ? cloud.misbehave(request, answer) : answer());
      await sleep(lagMs);
      return reply;
    },
  });
  const cloud = {
    ...server,
    misbehave: undefined,
    /** Every command that arrived, whatever became of it. */
    commands: () => server.requests.filter(isCommand),
    /** The cloud's own record against ours. No round has a reason to move a VM twice. */
    checkCommands(operations) {
      const sent = cloud.commands().map(({ headers }) => headers['correlation-id']);
      assert.equal(new Set(sent).size, sent.length, 'A command was sent twice.');
      for (const id of sent)
        assert(
          operations.some((operation) => operation.id === id),
          'A command has no operation.',
        );
      const { tasks } = server.engine;
      assert.equal(new Set(tasks.map(({ vm }) => vm)).size, tasks.length, 'A VM was moved twice.');
      const succeeded = operations.filter(({ state }) => state === 'succeeded');
      assert.deepEqual(
        succeeded.map(({ id }) => id).sort(),
        tasks.map(({ correlationId }) => correlationId).sort(),
      );
    },
    runningOn: (host) => server.engine.vms.filter((vm) => vm.host?.id === `host-${host}`),
    /** The host of each VM, or null, by its name. */
    placements: () =>
      Object.fromEntries(
        server.engine.vms.map(({ name, host }) => [name, host?.id.replace('host-', '') ?? null]),
      ),
  };
  return cloud;
}
