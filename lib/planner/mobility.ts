import { type HostStatus, hasPower } from '@/lib/model/host';
import { priorityOf } from '@/lib/model/priority';
import { shapeOf } from '@/lib/model/shape';
import type { Vm } from '@/lib/model/vm';
import type { Blocker } from './plan';

const PASSTHROUGH_SPEC = 'pci_passthrough:alias';

/** Why a VM cannot move live, or null if it can. */
export function whyCold(vm: Vm): 'stopped' | 'passthrough' | null {
  if (vm.state === 'stopped') return 'stopped';
  const hasDevice = vm.flavor.extraSpecs[PASSTHROUGH_SPEC] || shapeOf(vm.flavor).resources.size > 0;
  return hasDevice ? 'passthrough' : null;
}

export interface Consent {
  leaveAlone: ReadonlySet<string>;
  allowCold: boolean;
}

/** Why a plan may not move a VM, or null if it may. */
export function whyFixed(
  vm: Vm,
  hostStatus: HostStatus,
  { leaveAlone, allowCold }: Consent,
): Blocker['why'] | null {
  // Even a cold migration needs the source to answer.
  if (hostStatus === 'down' || !hasPower(hostStatus)) return 'host-off';
  if (!vm.movable || leaveAlone.has(vm.id)) return 'do-not-move';
  if (vm.claim) return 'busy';
  if (vm.cloudState) return 'cloud-state';
  return allowCold ? null : whyCold(vm);
}

/** Too small to outweigh a MiB. */
const PRIORITY_BURDEN = { low: 0, none: 0.001, high: 0.002 };

/** Decides between plans of equal length: less memory to copy, then low priority before high. */
export function burdenOf(vm: Vm): number {
  return vm.flavor.memoryMiB + PRIORITY_BURDEN[priorityOf(vm) ?? 'none'];
}
