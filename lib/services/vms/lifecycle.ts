import type { Consent } from '@/lib/model/consent';
import { conflict, parseInput, stale } from '@/lib/model/errors';
import { checkPriority } from '@/lib/model/priority';
import { requirementsOf } from '@/lib/model/requirements';
import type { Actor } from '@/lib/model/user';
import { type Vm, vmInputSchema } from '@/lib/model/vm';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { publicIps, QUOTA_FILTERS } from '@/lib/scheduler/filters/quota';
import { describeShortage } from '@/lib/scheduler/policy';
import { requestFor } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { vmEdit } from '../inventory/cloud-commands';
import { guardEdit } from '../inventory/guard';
import { refuseSyncedEdit } from '../inventory/synced';
import { beginOperation, requireAvailable } from '../operations/begin';
import { isConnected } from '../operations/driver-of';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { checkReferences, draftVm, requireAdmitted } from './draft';

/** Creates a VM that is stopped and on no host. */
export function createVm(actor: Actor, cluster: string, input: unknown): Promise<Vm> {
  return changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const vm = draftVm(change.state, input);
    await storeNewVm(change, vm);
    return vm;
  });
}

export async function storeNewVm(change: ClusterChange, vm: Vm): Promise<void> {
  requireAdmitted(change.state, vm);
  await change.saveVms([vm]);
  await change.audit('vm.create', `Created VM ${vm.name} (${vm.flavor.name})`);
}

export function updateVm(
  actor: Actor,
  cluster: string,
  id: string,
  input: unknown,
  revision: number,
  consent?: Consent,
): Promise<void> {
  return changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const { state, tx, row } = change;
    const stored = state.vm(id);
    if (!(await tx.vm.count({ where: { clusterId: row.id, id, revision } })))
      throw stale(stored.name);

    const vm = { ...stored, ...parseInput(vmInputSchema, input) };
    if (vm.movable !== stored.movable) delete vm.isFixedByCloud;
    if (isConnected(change) && vm.cloudId)
      refuseSyncedEdit(change, vmEdit(state.platform, stored, vm));
    checkReferences(state, vm);
    if (vm.priority !== stored.priority) checkPriority(requirementsOf(vm).flavor, vm.priority);
    if (vm.project !== stored.project) requireAdmitted(state, vm);
    guardEdit(change, { vms: [vm] }, consent);
    if (vm.project !== stored.project || (vm.publicIp && !stored.publicIp))
      refuseOverLimits(state, vm);
    await change.saveVms([vm]);
    await change.audit('vm.update', `Changed VM ${stored.name}${describeConsent(stored, vm)}`);
  });
}

function describeConsent(before: Vm, after: Vm): string {
  if (Boolean(before.mayCopyDisks) !== Boolean(after.mayCopyDisks))
    return `. Its local disks may ${after.mayCopyDisks ? '' : 'not '}be copied`;
  if (Boolean(before.mayLeaveZone) === Boolean(after.mayLeaveZone)) return '';
  return after.mayLeaveZone ? '. It may leave its zone' : '. It stays in its zone';
}

export function stopVm(actor: Actor, cluster: string, id: string): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, (change) =>
    beginOperation(change, { kind: 'stop', vm: change.state.vm(id) }),
  );
}

/** Gives the operation's id, or null if the VM was never in the cloud and is gone at once. */
export function deleteVm(actor: Actor, cluster: string, id: string): Promise<string | null> {
  return changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const vm = change.state.vm(id);
    if (!isConnected(change) || vm.cloudId) return beginOperation(change, { kind: 'delete', vm });
    await requireAvailable(change, 'delete', vm);
    await change.deleteVms([id]);
    await change.audit('vm.delete', `Deleted ${vm.name}, which was not in the cloud`);
    return null;
  });
}

/** A VM that holds room takes its use along to a new project, and an address from the pool. */
function refuseOverLimits(state: ClusterState, vm: Vm): void {
  const held = state.roomOf(vm);
  if (!held) return;
  const [shortage] = state.trial(() => {
    state.remove(vm.id);
    const request = { ...requestFor(state, vm), sourceHost: null };
    return shortagesOn(
      prepareChecks(state, request, [...QUOTA_FILTERS, publicIps]),
      state.host(held.host),
    );
  });
  if (shortage) throw conflict(describeShortage(shortage));
}
