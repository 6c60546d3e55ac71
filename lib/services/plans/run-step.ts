import { conflict, notFound } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import type { Plan } from '@/lib/planner/plan';
import { whyOutdated, whyStepWaits } from '@/lib/planner/progress';
import { changeCluster } from '../store/cluster-change';
import { beginMove } from '../vms/move';
import { latestByStep } from './view';

/** Rechecks one step against the cluster as it is now, and sends it. */
export function runStep(
  actor: Actor,
  cluster: string,
  planId: string,
  index: number,
): Promise<string> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const plan = await change.tx.plan.findFirst({
      where: { id: planId, clusterId: change.row.id },
      select: { result: true, operations: { orderBy: { createdAt: 'desc' } } },
    });
    const steps = (plan?.result as Plan | null)?.steps ?? [];
    const step = steps[index];
    if (!plan || !step) throw notFound('That step');
    const operations = latestByStep(steps, plan.operations);
    const outdated = whyOutdated(change.state, steps, operations);
    if (outdated) throw conflict(`This plan is out of date, so nothing was sent. ${outdated}`);
    const reason = whyStepWaits(step, index, operations);
    if (reason) throw conflict(reason);

    const move = {
      from: step.from?.host ?? null,
      to: step.to.host,
      cells: step.to.cells.map(({ cell }) => cell),
    };
    return beginMove(change, step.kind, change.state.vm(step.vmId), move, {
      planId,
      planStep: index,
    });
  });
}
