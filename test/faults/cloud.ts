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
    /** The host of each VM, or null, by its name. */
    placements: () =>
      Object.fromEntries(
        server.engine.vms.map(({ name, host }) => [name, host?.id.replace('host-', '') ?? null]),
      ),
  };
  return cloud;
}
