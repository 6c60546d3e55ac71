import { conflict, notFound } from '@/lib/model/errors';
import { describeOperation, whyNotCancel } from '@/lib/model/operation';
import type { Actor } from '@/lib/model/user';
import type { Operation } from '@/lib/platform/database/generated/client';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { finishOperation } from './finish';

/** An operation that was not yet sent ends at once. Any other keeps its claim until the cloud answers. */
export function cancelOperation(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const operation = await change.tx.operation.findFirst({
      where: { id, clusterId: change.row.id },
    });
    if (!operation) throw notFound('That operation');
    const reason = await requestCancel(change, operation);
    if (reason) throw conflict(reason);
    await change.audit('operation.cancel', `Cancel: ${describeOperation(operation)}`);
  });
}

/** Gives the reason, if it is too late. */
export async function requestCancel(
  change: ClusterChange,
  operation: Operation,
): Promise<string | null> {
  const { id, leaderId } = operation;
  if (leaderId !== null && leaderId !== id)
    return requestCancel(
      change,
      await change.tx.operation.findUniqueOrThrow({ where: { id: leaderId } }),
    );
  const where = { id };
  const cancelledBy = change.actor.email;
  if (await finishOperation(change, operation, { state: 'queued' }, { state: 'cancelled' })) {
    await change.tx.operation.update({ where, data: { cancelledBy } });
    return null;
  }
  // Read again, since a job may have sent it in the meantime.
  const reason = whyNotCancel(await change.tx.operation.findUniqueOrThrow({ where }));
  if (!reason)
    await change.tx.operation.update({ where, data: { cancelRequested: true, cancelledBy } });
  return reason;
}
