import type { Actor } from '@/lib/model/user';
import { refuseWhileBusy } from '../operations/begin';
import { finishOperation } from '../operations/finish';
import { changeCluster } from '../store/cluster-change';
import { forgetCloud } from './cloud-of';
import { requireConnected } from './view';

/** Deletes the credentials. The last picture stays, as a simulated cluster. */
export async function disconnect(actor: Actor, cluster: string): Promise<void> {
  const clusterId = await changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const { tx, row } = change;
    requireConnected(row);
    // A cloud that is gone for good would otherwise keep its cluster busy for ever.
    const unresolved = await tx.operation.findMany({
      where: { clusterId: row.id, finishedAt: null, outcomeUnknown: true },
    });
    const error = 'The cloud was disconnected before the outcome was known.';
    for (const operation of unresolved)
      await finishOperation(change, operation, {}, { state: 'failed', error });
    await refuseWhileBusy(change);

    // Nothing would ever end these in a simulation.
    const held = [...change.state.vms.values()].filter((vm) => vm.claim || vm.cloudState);
    await change.saveVms(held.map(({ cloudState: _state, ...vm }) => ({ ...vm, claim: null })));
    // The last picture is no fresh read, so no ending may be measured on it.
    await tx.plan.updateMany({
      where: { clusterId: row.id, isEndingDue: true },
      data: { isEndingDue: false, readAfter: null },
    });
    await tx.enforcement.deleteMany({ where: { clusterId: row.id } });
    await tx.connection.delete({ where: { clusterId: row.id } });
    await tx.cluster.update({
      where: { id: row.id },
      data: { driver: 'simulated', actionsAllowed: false },
    });
    await change.audit('connection.delete', `Disconnected ${row.name} from its cloud`);
    return row.id;
  });
  forgetCloud(clusterId);
}
