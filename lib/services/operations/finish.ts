import type { Observation } from '@/lib/drivers/driver';
import { itemAt } from '@/lib/model/collections';
import type { Host } from '@/lib/model/host';
import { withPinsKnown } from '@/lib/model/partly-known';
import { requirementsOf } from '@/lib/model/requirements';
import { isOnVm, VM_STEPS, type VmStepKind } from '@/lib/model/steps';
import { AWAITING_CONFIRMATION, type Vm } from '@/lib/model/vm';
import type { Operation, Prisma } from '@/lib/platform/database/generated/client';
import { replaceByName } from '../inventory/guard';
import { wakePlans } from '../plans/wake';
import { endHoldsOfArrivals } from '../room/holds';
import type { ClusterChange } from '../store/cluster-change';
import { queueSync } from '../sync/request';
import { withReport } from '../sync/with-report';
import { isConnected } from './driver-of';
import { rememberRefusal } from './refusals';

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
  if (!(await recordEnding(change, operation, fence, ending))) return false;
  if (!isOnVm(operation)) return true;
  const vm = change.state.vm(operation.vmId);
  const { report } = ending;
  const isOnNewHost = report?.placement && !change.state.findHost(report.placement.host);
  const expected =
    ending.state === 'succeeded' ? VM_STEPS[operation.kind].outcome(vm, change.state.platform) : vm;

  // Its pins are the report's or unknown, never those that were predicted.
  const known =
    expected && expected.flavor.name !== vm.flavor.name ? { ...expected, placement: null } : vm;
  const reported =
    report &&
    withReport(
      known,
      isOnNewHost
        ? { ...report, placement: known.placement ?? expected?.placement ?? null }
        : report,
    );
  const ended = expected && (reported ?? expected);
  // The former room of a resize outlasts the operation.
  const after = ended && {
    ...ended,
    claim: ended.cloudState === AWAITING_CONFIRMATION ? ended.claim : null,
  };
  if (after) await change.saveVms([after]);
  else await change.deleteVms([vm.id]);

  const changed = changedHosts(change, operation, ending, reported);
  await change.saveItems('hosts', changed);
  if (after && change.state.has.holds)
    await endHoldsOfArrivals(change, replaceByName(change.state.catalog.hosts, changed), [after]);

  // Each shows that our picture of the cloud is out of date.
  const isStale = isOnNewHost || ending.state === 'failed' || needsSync(operation.kind, vm);
  if (isConnected(change) && isStale)
    await queueSync(change.tx, change.row.id, isOnNewHost ? 'full' : 'changes');
  return true;
}

/** The part of finishing that leaves the VM's row alone. */
export async function recordEnding(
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
      error: ('error' in ending && ending.error) || ('note' in ending && ending.note) || null,
      finishedAt: new Date(),
      outcomeUnknown: false,
      ...(succeeded && { progress: 1 }),
    },
  });
  if (count === 0) return false;

  await change.tx.cpuClaim.deleteMany({ where: { operationId: operation.id } });
  await wakePlans(change.tx, change.row.id);
  return true;
}

/** A report without pins makes those of its host unknown, until a sync brings them. A refusal is remembered. */
function changedHosts(
  { state }: ClusterChange,
  operation: Operation,
  ending: Ending,
  reported: Vm | undefined,
): Host[] {
  const changed = new Map<string, Host>();
  if (reported?.placement) {
    const { spec } = state.host(reported.placement.host);
    const checked = itemAt(withPinsKnown([spec], [reported]), 0);
    if (spec.known === 'all' && checked.known === 'layout') changed.set(spec.name, checked);
  }
  const source =
    changed.get(operation.sourceHost ?? '') ?? state.findHost(operation.sourceHost ?? '')?.spec;
  if (source && ending.state === 'failed' && ending.refusal)
    changed.set(source.name, rememberRefusal(source, operation, ending.refusal, ending.error));
  return [...changed.values()];
}

/** No report says which flavor, fault, PCI devices or disks a VM has, nor whether Nova has freed a deleted guest's nodes. */
export function needsSync(kind: VmStepKind, vm: Vm): boolean {
  const { cells, pciAliases, pciRequests } = requirementsOf(vm);
  if (vm.domain || kind === 'resize' || kind === 'evacuate' || VM_STEPS[kind].answersResize)
    return true;
  return pciAliases.length + pciRequests.length > 0 || (kind === 'delete' && cells.length > 0);
}
