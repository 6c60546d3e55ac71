import type { Condition } from '@/lib/model/alert';
import { describeOperation } from '@/lib/model/operation';
import { count } from '@/lib/model/words';
import { runtime } from '@/lib/platform/runtime';
import { findApprovals, liveIn } from '../approvals/stored';
import { findActiveRun, turnsIn } from '../maintenance/stored';
import { daysAgo } from '../usage/retention';
import type { Watch } from './watch';

export const failingSync: Watch = async ({ row }, { rules }) => {
  const connection = await runtime().db.connection.findUnique({ where: { clusterId: row.id } });
  if (!connection || connection.failures < rules.failedSyncs) return [];
  const text = `${count(connection.failures, 'sync has', 'syncs in a row have')} failed, so all that Headroom shows is old. ${connection.error}`;
  return [{ subject: 'sync', title: 'The cloud cannot be read', text, path: 'connection' }];
};

/** Nobody will come back to a plan that failed longer ago. */
const FAILURE_DAYS = 7;

/** Until it is tried again, planned again or discarded, or another plan has done the same job. */
export const failedPlans: Watch = async ({ row }) => {
  const { db } = runtime();
  const plans = await db.plan.findMany({
    where: { clusterId: row.id, run: 'failed', changedAt: { gt: daysAgo(FAILURE_DAYS) } },
    select: { id: true, originId: true, title: true, runNote: true, createdAt: true },
  });
  const conditions: Condition[] = [];
  for (const { id, originId, title, runNote, createdAt } of plans) {
    const again = [{ originId: originId ?? id }, { title, run: 'done' as const }];
    const later = { clusterId: row.id, OR: again, createdAt: { gt: createdAt } };
    if ((await db.plan.count({ where: later })) > 0) continue;
    const path = `plans/${id}`;
    conditions.push({ subject: id, title: `"${title}" has failed`, text: runNote ?? '', path });
  }
  return conditions;
};

/** What someone has paused on purpose is no news. */
export const waitingWork: Watch = async ({ row: { id: clusterId } }) => [
  ...(await waitingApprovals(clusterId)),
  ...(await pausedPlans(clusterId)),
  ...(await waitingRun(clusterId)),
  ...(await unknownOutcomes(clusterId)),
];

async function waitingApprovals(clusterId: string): Promise<Condition[]> {
  const approvals = await findApprovals(runtime().db, { clusterId, ...liveIn('waiting') });
  return approvals.map(({ id, title, requestedBy, reason }) => ({
    subject: `approval ${id}`,
    title: `"${title}" waits for approval`,
    text: `${requestedBy} has asked. ${reason}`.trim(),
    path: `approvals/${id}`,
  }));
}

async function pausedPlans(clusterId: string): Promise<Condition[]> {
  const plans = await runtime().db.plan.findMany({
    where: { clusterId, run: 'paused', runNote: { not: null } },
    select: { id: true, title: true, runNote: true },
  });
  return plans.map(({ id, title, runNote }) => ({
    subject: `plan ${id}`,
    title: `"${title}" needs someone`,
    text: runNote ?? '',
    path: `plans/${id}`,
  }));
}

async function waitingRun(clusterId: string): Promise<Condition[]> {
  const run = await findActiveRun(runtime().db, clusterId);
  if (!run) return [];
  const { id, terms, note, trouble } = run;
  const path = `maintenance/${id}`;
  const handedOver = turnsIn(run, 'handed-over')
    .filter(({ delivery }) => !delivery)
    .map(({ host }) => ({
      subject: `turn ${id} ${host}`,
      title: `${host} is ready for "${terms.reason}"`,
      text: 'It runs no VM. Mark it as done when you have finished with it.',
      path,
    }));
  if (!trouble || trouble !== note) return handedOver;
  const title = `"${terms.reason}" needs someone`;
  return [{ subject: `run ${id}`, title, text: trouble, path }, ...handedOver];
}

async function unknownOutcomes(clusterId: string): Promise<Condition[]> {
  const operations = await runtime().db.operation.findMany({
    where: { clusterId, finishedAt: null, outcomeUnknown: true, settleRequested: false },
  });
  return operations.map((operation) => ({
    subject: `operation ${operation.id}`,
    title: `The outcome of "${describeOperation(operation)}" is unknown`,
    text: `${operation.error ?? ''} Look in the cloud, and then settle it.`.trim(),
    path: operation.vmId ? `vms/${encodeURIComponent(operation.vmId)}` : 'hosts',
  }));
}
