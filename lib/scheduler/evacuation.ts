import { compareNames } from '@/lib/model/collections';
import { TPM_VERSION } from '@/lib/model/placement-specs';
import { priorityOf } from '@/lib/model/priority';
import { hasAccelerator, requirementsOf } from '@/lib/model/requirements';
import { ORPHANED } from '@/lib/model/stand-in';
import type { Vm } from '@/lib/model/vm';
import { IN_ERROR } from '@/lib/model/vm-status';
import type { HostState } from './state/host-state';

/** The VMs of a host in the order in which room is found for them. */
export function vmsToEvacuate({ holdings }: HostState): Vm[] {
  const vms = [...holdings.values()].flatMap(({ vm, isClaim }) =>
    isClaim || vm.cloudState === ORPHANED ? [] : vm,
  );
  return vms.sort(
    (a, b) =>
      Number(b.state === 'running') - Number(a.state === 'running') ||
      Number(b.highlyAvailable) - Number(a.highlyAvailable) ||
      rankOf(b) - rankOf(a) ||
      compareNames(a.name, b.name),
  );
}

function rankOf(vm: Vm): number {
  return { high: 2, none: 1, low: 0 }[priorityOf(vm) ?? 'none'];
}

/** Nothing tells Headroom whether a host's own disks are on shared storage, so they count as local. */
export function mayLoseDisk({ bootsFromVolume, flavor }: Vm): boolean {
  return !bootsFromVolume || flavor.ephemeralGiB > 0;
}

export type EvacuationBar =
  'busy' | 'refused-state' | 'tpm-secret' | 'accelerator' | 'size-unknown' | 'do-not-move';

/** What keeps a VM from being evacuated whatever room there is (`nova/compute/api.py`, `evacuate`). */
export function whyNotEvacuate(vm: Vm): EvacuationBar | null {
  if (vm.cloudState && vm.cloudState !== IN_ERROR) return 'refused-state';
  if (vm.claim) return 'busy';
  if (vm.flavor.standIn) return 'size-unknown';
  if (requirementsOf(vm).flavor.extraSpecs[TPM_VERSION]) return 'tpm-secret';
  if (hasAccelerator(vm)) return 'accelerator';
  return vm.movable ? null : 'do-not-move';
}

/** The VM as the scheduler is asked about it: its pins are fitted afresh, as for a start. */
export function asEvacuated({ cloudState: _state, ...vm }: Vm): Vm {
  const comesFrom = { vmId: vm.id, vmName: vm.name, host: vm.placement?.host ?? '' };
  return { ...vm, state: 'stopped', placement: null, comesFrom };
}
