import { dateOf } from '@/lib/model/dates';
import { HeadroomError } from '@/lib/model/errors';
import type { Vm } from '@/lib/model/vm';
import { whyNotAdmitted } from '@/lib/scheduler/admission';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

export function whyNotAdmittedToday(state: ClusterState, vm: Vm): string | null {
  return whyNotAdmitted(state, vm, dateOf(new Date()));
}

/** Every start and every new VM passes here, whichever door it came by. */
export function requireAdmitted(state: ClusterState, vm: Vm): void {
  const reason = whyNotAdmittedToday(state, vm);
  if (reason) throw new HeadroomError('forbidden', reason);
}
