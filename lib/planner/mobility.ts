import { type HostStatus, hasPower } from '@/lib/model/host';
import { priorityOf } from '@/lib/model/priority';
import { hasAccelerator } from '@/lib/model/requirements';
import { AWAITING_CONFIRMATION, type Vm } from '@/lib/model/vm';
import { whyCold } from '@/lib/scheduler/cold';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Blocker, PlanOptions } from './plan';

/** Such a VM may be free to move in a minute, once more is known, or with its group, so it proves nothing. */
export const OPEN_QUESTIONS: Blocker['why'][] = [
  'busy',
  'unconfirmed',
  'size-unknown',
  'keeps-together',
];

export interface Consent {
  leaveAlone: ReadonlySet<string>;
  allowCold: boolean;
}

export function consentOf({
  leaveAlone,
  allowCold = false,
}: Pick<PlanOptions, 'leaveAlone' | 'allowCold'>): Consent {
  return { leaveAlone: new Set(leaveAlone), allowCold };
}

/** Why a plan may not move a VM, or null if it may. */
export function whyFixed(
  state: ClusterState,
  vm: Vm,
  hostStatus: HostStatus,
  { leaveAlone, allowCold }: Consent,
): Blocker['why'] | null {
  // Even a cold migration needs the source to answer.
  if (hostStatus === 'down' || !hasPower(hostStatus)) return 'host-off';
  if (!vm.movable) return 'do-not-move';
  if (leaveAlone.has(vm.id)) return 'left-alone';
  if (vm.cloudState === AWAITING_CONFIRMATION) return 'unconfirmed';
  if (vm.claim) return 'busy';
  if (vm.cloudState) return 'cloud-state';
  if (vm.flavor.standIn) return 'size-unknown';
  if (hasAccelerator(vm)) return 'accelerator';
  return allowCold ? null : whyCold(state, vm);
}

/** Too small to outweigh a MiB. */
const PRIORITY_BURDEN = { low: 0, none: 0.001, high: 0.002 };

/** Decides between plans of equal length: less memory to copy, then low priority before high. */
export function burdenOf(vm: Vm): number {
  return vm.flavor.memoryMiB + PRIORITY_BURDEN[priorityOf(vm) ?? 'none'];
}
