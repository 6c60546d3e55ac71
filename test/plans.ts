import { range } from '@/lib/model/collections';
import { runtime } from '@/lib/platform/runtime';
import { advancePlans } from '@/lib/services/plans/advance';
import { createPlan } from '@/lib/services/plans/create';
import { solvePlan } from '@/lib/services/plans/solve';
import { viewPlan } from '@/lib/services/plans/view';
import { cluster, pinned, pinnedHost, start, vm } from './builders';
import { ADMIN, operationsIn, step } from './services';

/** A migration in such a cluster goes on until the test ends it. */
export const NEVER_DONE = { simulation: { copyMiBPerSecond: 1 } };

/** Every node has 6 of its 16 CPUs free. The VM `big` needs all 16 of one, and so two moves. */
export function fragmented(hostCount, settings = {}) {
  const hosts = range(1, hostCount + 1).map((number) =>
    pinnedHost(`h${number}`, { nodes: 2, cpus: 16 }),
  );
  const state = cluster(hosts, {
    settings: { ...NEVER_DONE, ...settings },
    flavors: [pinned(4, 8), pinned(6, 8), pinned(16, 32)],
    vms: [vm('big', pinned(16, 32))],
  });
  for (const { name } of hosts) {
    for (const cell of [0, 1]) {
      for (const vcpus of [4, 6]) start(state, pinned(vcpus, 8), { on: name, cells: [cell] });
    }
  }
  return state;
}

export async function solved(name, id) {
  await solvePlan(id);
  return viewPlan(ADMIN, name, id);
}

export async function planFor(name, goal, options = {}) {
  return solved(name, await createPlan(ADMIN, name, { goal, seconds: 2, ...options }));
}

/** Does what the jobs would do after a change, and gives the operations that are then under way. */
export async function advance({ clusterId }, name) {
  await advancePlans(clusterId);
  for (const { id } of await operationsIn(name, { state: 'queued' })) await step(id);
  return operationsIn(name, { finishedAt: null });
}

/** Has the simulated cloud end an operation now. */
export async function end({ id }, outcome = 'succeeded') {
  await runtime().db.simulatedTask.update({
    where: { operationId: id },
    data: { outcome, endsAt: new Date(0), startedAt: new Date(0) },
  });
  await step(id);
}

/** Ends the operations one by one until the plan sends no more, and gives the plan. */
export async function runOut(plan, name, { pick = ([first]) => first, each = () => {} } = {}) {
  for (
    let underWay = await advance(plan, name);
    underWay.length > 0;
    underWay = await advance(plan, name)
  ) {
    await each(underWay);
    await end(pick(underWay));
  }
  return viewPlan(ADMIN, name, plan.id);
}
