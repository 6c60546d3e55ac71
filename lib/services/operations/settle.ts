import { conflict, notFound } from '@/lib/model/errors';
import { describeOperation, whyNotSettle } from '@/lib/model/operation';
import type { Snapshot } from '@/lib/model/snapshot';
import { isOnHost, isOnVm, VM_STEPS } from '@/lib/model/steps';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import type { Operation } from '@/lib/platform/database/generated/client';
import { hasPowerWebhook } from '../connections/stored-access';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { queueSync } from '../sync/request';
import { type Ending, recordEnding } from './finish';
import { endingOf } from './host-status';

/** Has an operation of unknown outcome ended by what a read begun after now shows of its VM. */
export function settleOperation(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { tx, row } = change;
    const operation = await tx.operation.findFirst({ where: { id, clusterId: row.id } });
    if (!operation) throw notFound('That operation');
    const reason = whyNotSettle(operation);
    if (reason) throw conflict(reason);
    await tx.operation.update({ where: { id }, data: { settleRequested: true } });
    await queueSync(tx, row.id, 'full');
    await change.audit('operation.settle', `Settle: ${describeOperation(operation)}`);
  });
}

/** `read` is the cluster as the sync stores it. */
export async function settleFromRead(
  change: ClusterChange,
  operation: Operation,
  read: Snapshot,
): Promise<void> {
  if (isOnHost(operation)) {
    const { kind, targetHost } = operation;
    const status = read.hosts.find(({ name }) => name === targetHost)?.status;
    const isPowerUnknown =
      kind === 'standby' && status === kind && (await hasPowerWebhook(change.tx, change.row.id));
    const ending: Ending = isPowerUnknown
      ? { state: 'failed', error: `${targetHost} is disabled, and may still be powered.` }
      : endingOf(kind, targetHost, status);
    await recordEnding(change, operation, {}, ending);
  } else if (isOnVm(operation)) {
    const vm = read.vms.find(({ id }) => id === operation.vmId);
    const error = `Settled from a fresh read, in which ${operation.vmName} is ${describe(vm)}.`;
    const tookEffect = VM_STEPS[operation.kind].tookEffect(vm, operation);
    await recordEnding(
      change,
      operation,
      {},
      tookEffect ? { state: 'succeeded' } : { state: 'failed', error },
    );
  }
}

function describe(vm: Vm | undefined): string {
  if (!vm) return 'gone';
  if (!vm.cloudId) return 'not in the cloud';
  return `${vm.cloudState ?? vm.state} on ${vm.placement?.host ?? 'no host'}`;
}
