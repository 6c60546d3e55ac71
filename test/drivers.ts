import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { clusterSchema } from '@/lib/model/cluster';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** Limits under which a test need not wait for a retry. */
export const IMPATIENT = { timeoutMs: 30_000, concurrency: 4, backoffMs: [1, 1] };

export function commandFor(kind, vm, to?, rest = {}) {
  const claim = to ? { host: to, cells: [] } : null;
  const command = { operationId: randomUUID(), kind, sentAt: new Date(), receipt: null };
  return { ...command, cold: vm.state === 'stopped', vm: { ...vm, claim }, ...rest };
}

/** Observes a command to its end. `seen` holds the progress shown on the way. */
export async function follow(driver, command, { pauseMs = 20, beforeLook } = {}) {
  const seen = [];
  while (seen.length < 1000) {
    await beforeLook?.();
    const observation = await driver.observe(command);
    if (observation.state !== 'running') return { ...observation, seen };
    seen.push(observation.progress);
    await sleep(pauseMs);
  }
  throw new Error('The command never ended.');
}

export async function carryOut(driver, command, options?) {
  return follow(driver, { ...command, receipt: await driver.send(command) }, options);
}

export function stateFrom(picture, platform) {
  const { hosts, aggregates, flavors, projects, groups, vms, usage, policy } = picture;
  const settings = { platform, ...picture.settings };
  const cluster = clusterSchema.parse({ name: 'read', settings, policy });
  return new ClusterState({ cluster, hosts, aggregates, flavors, projects, groups, vms, usage });
}

export function named(items, name) {
  const item = items.find((each) => each.name === name);
  if (!item) throw new Error(`There is no ${name}.`);
  return item;
}
