import type { Vm } from '@/lib/model/vm';
import { requestFor } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { WEIGHERS } from '@/lib/scheduler/weighers';

const PREFERENCES = WEIGHERS.filter(({ isPreference }) => isPreference);

/** The ids of the policy's preferences that a VM's present host meets better than `to` would. */
export function tradedPreferences(state: ClusterState, vm: Vm, to: HostState): string[] {
  const request = requestFor(state, vm);
  const preferences = PREFERENCES.filter(
    (weigher) => (state.policy.weighers[weigher.id] ?? 0) > 0 && weigher.prepare(request, state),
  );
  if (request.sourceHost === null || preferences.length === 0) return [];
  const from = state.host(request.sourceHost);
  return state.trial(() => {
    // A VM is no company for itself.
    state.remove(vm.id);
    return preferences.flatMap((weigher) => {
      const meritOf = weigher.prepare(request, state);
      return meritOf && meritOf(to) < meritOf(from) ? weigher.id : [];
    });
  });
}
