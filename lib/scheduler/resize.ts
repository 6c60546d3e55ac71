import { canonicalJson } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { isOut } from '@/lib/model/host';
import { hasAccelerator } from '@/lib/model/requirements';
import {
  AWAITING_CONFIRMATION,
  type Claim,
  hypotheticalId,
  type Placement,
  type Vm,
  withFlavor,
} from '@/lib/model/vm';
import { whyNotAdmitted } from './admission';
import { checkCreatable } from './request';
import type { ClusterState } from './state/cluster-state';

/**
 * The VM in its new size, as the scheduler is asked about it. The VM itself keeps its room
 * meanwhile, so on its own host both sizes count.
 */
export function asResized(vm: Vm, listed: Flavor): Vm {
  const flavor = vm.bootsFromVolume ? { ...listed, diskGiB: 0 } : listed;
  const host = vm.placement?.host ?? '';
  return {
    ...withFlavor(vm, flavor),
    id: hypotheticalId('resize', 0),
    state: 'stopped',
    placement: null,
    claim: null,
    comesFrom: { vmId: vm.id, vmName: vm.name, host, flavor: vm.flavor },
  };
}

/** Asks about a resize. On plain libvirt the new size takes the place of the old, so that is left out meanwhile. */
export function whileResized<T>(state: ClusterState, vmId: string | undefined, ask: () => T): T {
  if (state.platform.hasScheduler || vmId === undefined) return ask();
  return state.trial(() => {
    state.remove(vmId);
    return ask();
  });
}

/** Whether a domain gets a size by plugging vCPUs in, with no restart. */
export function growsLive({ flavor, placement, domain }: Vm, to: Claim): boolean {
  const wanted = to.flavor ?? flavor;
  const nodesOf = (room: Placement | null) => room?.cells.map(({ cell }) => cell).join();
  const allButVcpus = ({ memoryMiB, extraSpecs }: Flavor) => canonicalJson([memoryMiB, extraSpecs]);
  return (
    wanted.vcpus > flavor.vcpus &&
    wanted.vcpus <= (domain?.mostVcpus ?? 0) &&
    allButVcpus(wanted) === allButVcpus(flavor) &&
    to.cells.length <= 1 &&
    nodesOf(to) === nodesOf(placement)
  );
}

/** Why a VM cannot have this flavor whatever room there is, or null (`nova/compute/api.py`, `resize`). */
export function whyNotFlavor(
  state: ClusterState,
  vm: Vm,
  listed: Flavor,
  today: string,
): string | null {
  const resized = asResized(vm, listed);
  const { name, diskGiB, ephemeralGiB } = resized.flavor;
  if (name === vm.flavor.name) return `${vm.name} has the flavor ${name} already.`;
  if (hasAccelerator(resized)) return `${name} has an accelerator, to which Nova resizes no VM.`;
  if (diskGiB < vm.flavor.diskGiB && !vm.bootsFromVolume)
    return `The root disk of ${vm.name} has ${vm.flavor.diskGiB} GiB, and cannot shrink to the ${diskGiB} of ${name}.`;
  if (ephemeralGiB < vm.flavor.ephemeralGiB)
    return `${name} has less ephemeral or swap disk than ${vm.name}, and an ephemeral disk cannot shrink.`;
  return (
    whyNotAdmitted(state, resized, today) ??
    attempt(() => checkCreatable(state, resized)).error?.message ??
    null
  );
}

/** Both answers to a resize are carried out on the former host. Null if that host can. */
export function whyNoAnswer(state: ClusterState, { name, claim, cloudState }: Vm): string | null {
  const former = cloudState === AWAITING_CONFIRMATION && claim && state.findHost(claim.host);
  if (!former || !isOut(former.spec.status)) return null;
  return `${former.name} still holds the former copy of ${name}, and does not answer. Bring it back first.`;
}
