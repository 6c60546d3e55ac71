import { withStatus } from '@/lib/model/host';
import { runtime } from '@/lib/platform/runtime';
import { advancePlans } from '@/lib/services/plans/advance';
import { createPlan } from '@/lib/services/plans/create';
import { solvePlan } from '@/lib/services/plans/solve';
import { viewPlan } from '@/lib/services/plans/view';
import { changeCluster } from '@/lib/services/store/cluster-change';
import { start } from './builders';
import { ADMIN, operationsIn, step } from './services';

export async function solved(name, id) {
  await solvePlan(id);
  return viewPlan(ADMIN, name, id);
}

export async function planFor(name, goal, options = {}) {
  return solved(name, await createPlan(ADMIN, name, { goal, seconds: 10, ...options }));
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
export async function runOut(
  plan,
  name,
  { pick = ([first]) => first, each = () => {}, outcome = () => 'succeeded' } = {},
) {
  for (
    let underWay = await advance(plan, name);
    underWay.length > 0;
    underWay = await advance(plan, name)
  ) {
    await each(underWay);
    await end(pick(underWay), outcome());
  }
  return viewPlan(ADMIN, name, plan.id);
}

/** Has a VM appear in a simulated cloud, with no operation of ours. Null if it has no room. */
export function arrive(name, flavor, options) {
  return changeCluster(ADMIN, 'configure', { name }, async (change) => {
    const vm = change.state.trial(() => start(change.state, flavor, options));
    if (vm) await change.saveVms([vm]);
    return vm;
  });
}

export function alterVm(name, id, fields) {
  return changeCluster(ADMIN, 'configure', { name }, (change) =>
    change.saveVms([{ ...change.state.vm(id), ...fields }]),
  );
}

export function removeVm(name, id) {
  return changeCluster(ADMIN, 'configure', { name }, (change) => change.deleteVms([id]));
}

/** What the audit log says of a cluster's plans, the oldest first. */
export function auditOf(clusterName) {
  return runtime().db.auditEntry.findMany({
    where: { clusterName, action: { startsWith: 'plan.' } },
    orderBy: { id: 'asc' },
  });
}

export function alterHost(name, host, fields) {
  return changeCluster(ADMIN, 'configure', { name }, (change) => {
    const changed = { ...change.state.host(host).spec, ...fields };
    return change.saveItems('hosts', [withStatus(changed, changed.status)]);
  });
}
