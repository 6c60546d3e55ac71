import type { Observation } from '@/lib/drivers/driver';
import type { OperationKind } from '@/lib/model/operation';
import type { Vm } from '@/lib/model/vm';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import type { Operation, Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { ClusterChange } from '../store/cluster-change';

export type Ending = Exclude<Observation, { state: 'running' | 'unknown' }>;

/**
 * Records how an operation ended and releases its claim, if its row still matches `fence`.
 * Tells whether it did.
 */
export async function finishOperation(
  change: ClusterChange,
  operation: Operation,
  fence: Prisma.OperationWhereInput,
  ending: Ending,
): Promise<boolean> {
  const succeeded = ending.state === 'succeeded';
  const { count } = await change.tx.operation.updateMany({
    where: { ...fence, id: operation.id, finishedAt: null },
    data: {
      state: ending.state,
      error: 'error' in ending ? ending.error : null,
      finishedAt: new Date(),
      ...(succeeded && { progress: 1 }),
    },
  });
  if (count === 0) return false;

  await change.tx.cpuClaim.deleteMany({ where: { operationId: operation.id } });
  const vm = change.state.vm(operation.vmId);
  const after = succeeded ? afterSuccess(change.state, vm, operation.kind) : vm;
  if (after) await change.saveVms([{ ...after, claim: null }]);
  else await change.deleteVms([vm.id]);
  await tellPlans(change);
  return true;
}

/** Any operation that ends may free a slot that a plan waits for. */
async function tellPlans({ tx, row }: ClusterChange): Promise<void> {
  const clusterId = row.id;
  const plans = await tx.plan.count({ where: { clusterId, run: { in: IN_PROGRESS } } });
  if (plans > 0) await runtime().jobs.enqueue(tx, 'advance-plans', { clusterId });
}

function afterSuccess(state: ClusterState, vm: Vm, kind: OperationKind): Vm | null {
  const stopped: Vm = { ...vm, state: 'stopped' };
  switch (kind) {
    case 'start':
      return { ...vm, state: 'running', placement: vm.claim };
    case 'migrate':
      return { ...vm, placement: vm.claim };
    case 'stop':
      return { ...stopped, placement: state.heldPlacement(stopped) };
    case 'evict':
      return { ...stopped, placement: null };
    case 'delete':
      return null;
  }
}
