import { groupBy } from '@/lib/model/collections';
import { dateOf } from '@/lib/model/dates';
import type { Action } from '@/lib/planner/plan';
import { asMovedBy, cellsOf } from '@/lib/planner/run/rehearse';
import type { StepStatus } from '@/lib/planner/run/steps';
import { firstThatWorks } from '@/lib/planner/run/traffic';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { leavesCellsToCloud } from '../operations/driver-of';
import { hostsInFlight } from '../plans/advance';
import type { ClusterChange } from '../store/cluster-change';
import type { LoadedCluster } from '../store/read-cluster';
import { beginMove } from '../vms/move';
import { beginGroupMove } from '../vms/move-group';
import { pause, type RunInCluster, update } from './pass';
import type { StoredRun } from './stored';

/** So many migrations that fail one after the other show a fault of the cloud's, and not of a VM's. */
const MOST_FAILURES_IN_A_ROW = 5;

/** Sends the next move of the wave that the limits allow, and that still works. */
export async function sendWaveStep({ run, cluster }: RunInCluster): Promise<boolean> {
  const { db } = runtime();
  const trouble = await whyFailing(run);
  if (trouble) return pause(run, trouble);

  if (await chooseStep(db, cluster, run)) {
    return update(run, async (change) => {
      const step = await chooseStep(change.tx, change, run);
      return step ? { steps: await send(change, run, step) } : {};
    });
  }
  // With nothing under way, no limit is the cause: the cluster has changed, and the wave is planned again.
  const isAtRest = (await hostsInFlight({ tx: db, row: cluster.row })).length === 0;
  return isAtRest && update(run, async () => ({ steps: [] }));
}

async function whyFailing({ id, retriedAt, createdAt }: StoredRun): Promise<string | null> {
  const latest = await runtime().db.operation.findMany({
    where: { maintenanceId: id, kind: 'migrate', finishedAt: { gt: retriedAt ?? createdAt } },
    orderBy: { finishedAt: 'desc' },
    take: MOST_FAILURES_IN_A_ROW,
  });
  const failed = latest.filter(({ state }) => state === 'failed');
  if (failed.length < MOST_FAILURES_IN_A_ROW) return null;
  return `${MOST_FAILURES_IN_A_ROW} migrations in a row have failed. The last: ${failed[0]?.error}`;
}

async function chooseStep(
  tx: Transaction,
  cluster: LoadedCluster,
  { steps, terms }: StoredRun,
): Promise<Action | undefined> {
  const { state, row } = cluster;
  const inFlight = await hostsInFlight({ tx, row });
  const moving = await tx.operation.findMany({
    where: { clusterId: row.id, kind: 'migrate', finishedAt: null },
    select: { vmId: true },
  });
  const projectOf = (vmId: string | null) => state.vms.get(vmId ?? '')?.project;
  const byProject = groupBy(moving, ({ vmId }) => projectOf(vmId));

  // No move overtakes another to the same host, whose room and NUMA node it could take.
  const awaited = new Set<string>();
  const statuses = steps.map(({ vmId, to }): StepStatus => {
    const isNext = !awaited.has(to.host);
    awaited.add(to.host);
    const hasTurn =
      (byProject.get(projectOf(vmId))?.length ?? 0) < (terms.maxMovesPerProject ?? Infinity);
    return isNext && hasTurn ? 'ready' : 'waiting';
  });
  const checks = { cloudChoosesCells: leavesCellsToCloud(cluster), today: dateOf(new Date()) };
  return steps[firstThatWorks(state, steps, statuses, inFlight, checks) ?? -1];
}

/** Gives the steps that are left. */
async function send(change: ClusterChange, run: StoredRun, step: Action): Promise<Action[]> {
  const { state } = change;
  const vm = state.vm(step.vmId);
  const mark = { maintenanceId: run.id };
  if (step.withGroup) {
    await beginGroupMove(change, vm, step.to.host, () => mark);
    return run.steps.filter(
      ({ vmId, withGroup }) => !withGroup || state.vms.get(vmId)?.group !== vm.group,
    );
  }
  const move = {
    from: step.from?.host ?? null,
    to: step.to.host,
    cells: cellsOf(step, leavesCellsToCloud(change)),
  };
  await beginMove(change, 'migrate', asMovedBy(step, vm), move, mark);
  return run.steps.filter((each) => each !== step);
}
