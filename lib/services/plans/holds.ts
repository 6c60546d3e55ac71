import type { Actor } from '@/lib/model/user';
import { isInWindow } from '@/lib/model/window';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { AUTOMATIC_MODE } from '../access';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { refreshSoon, STANDING_AUTHOR } from './recommend';
import { findPlans, readPlan, type StoredPlan } from './stored';

/* What a person has held back, which automatic mode must then not do in their place. */

/** For a plan that takes another's place: a review goes on, and a VM that is left alone stays so. */
export async function keepHolds(
  change: ClusterChange,
  old: StoredPlan,
  newId: string,
  leaveAlone: string | undefined,
): Promise<void> {
  if (old.run === 'new' && (old.frozen || old.requestedBy === STANDING_AUTHOR)) {
    await change.tx.plan.updateMany({ where: { id: newId }, data: { frozen: true } });
    await pauseAutomaticRun(change, 'is reviewing the recommendation');
  }
  if (leaveAlone !== undefined) await holdVm(change, leaveAlone);
}

async function holdVm(change: ClusterChange, vmId: string): Promise<void> {
  const { tx, row, state, actor } = change;
  const vm = state.vms.get(vmId);
  if (!vm) return;
  const { count } = await tx.vmHold.createMany({
    data: { clusterId: row.id, vmId, requestedBy: actor.email },
    skipDuplicates: true,
  });
  if (count > 0) await change.audit('plan.hold', `Recommendations leave ${vm.name} alone`);
  await pauseAutomaticRun(change, `asked to leave ${vm.name} alone`, ({ result, statuses }) =>
    (result?.steps ?? []).some((step, index) => step.vmId === vmId && statuses[index] !== 'done'),
  );
  await refreshSoon(change);
}

/** Undoes "Leave this VM alone" for the plans that are recommended from now on. */
export function releaseVm(actor: Actor, cluster: string, vmId: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, (change) => releaseHold(change, vmId));
}

export async function releaseHold(change: ClusterChange, vmId: string): Promise<void> {
  const { tx, row, state } = change;
  const { name } = state.vm(vmId);
  const { count } = await tx.vmHold.deleteMany({ where: { clusterId: row.id, vmId } });
  if (count === 0) return;
  await change.audit('plan.release', `Recommendations may move ${name} again`);
  await refreshSoon(change);
}

/** `deed` is what the actor did, as it follows their name in a sentence. */
export async function pauseAutomaticRun(
  change: ClusterChange,
  deed: string,
  isConcerned: (plan: StoredPlan) => boolean = () => true,
): Promise<void> {
  const { tx, row, actor } = change;
  const runs = await findPlans(tx, {
    clusterId: row.id,
    run: 'running',
    runBy: AUTOMATIC_MODE.email,
  });
  for (const { id, title } of runs.filter(isConcerned)) {
    const runNote = `Paused, because ${actor.email} ${deed}.`;
    await tx.plan.updateMany({ where: { id }, data: { run: 'paused', runNote } });
    await change.audit('plan.pause', `${title}: ${runNote}`);
  }
}

export const AUTOMATIC_MODE_ENDED = 'Automatic mode was switched off, or its window closed.';

/** A person's word stands until they take it back. Automatic mode's lasts only for its window. */
export function mayStillAct({ settings }: ClusterState, requestedBy: string | null): boolean {
  if (requestedBy !== AUTOMATIC_MODE.email) return true;
  const { automatic } = settings.planning;
  return automatic.enabled && isInWindow(automatic, new Date());
}

/**
 * A frozen plan is kept as it is, whatever is recommended next, and automatic mode waits for it.
 * One that has begun is always kept.
 */
export function freezePlan(
  actor: Actor,
  cluster: string,
  id: string,
  frozen: boolean,
): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { tx, row } = change;
    const plan = await readPlan(tx, row.id, id);
    // Automatic mode may have begun it, or its successor, since the page was drawn.
    if (frozen) await pauseAutomaticRun(change, 'froze the recommendation');
    if (plan.run !== 'new' || plan.frozen === frozen) return;

    await tx.plan.updateMany({ where: { id }, data: { listed: frozen, frozen } });
    if (frozen) await change.audit('plan.freeze', `Froze for review: ${plan.title}`);
    else await change.audit('plan.unfreeze', `Unfroze: ${plan.title}`);
    await refreshSoon(change);
  });
}
