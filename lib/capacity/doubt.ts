import { passes, prepareChecks } from '@/lib/scheduler/checks';
import type { Refusal } from '@/lib/scheduler/explain';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import { traits } from '@/lib/scheduler/filters/placement-aggregates';
import { activeFilters } from '@/lib/scheduler/policy';
import type { Request } from '@/lib/scheduler/request';
import type { Shortage } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/** Tells the hosts that refuse a VM for want of knowledge, and might in truth take it. */
export function doubtAbout(state: ClusterState, request: Request): (host: HostState) => boolean {
  const knowledge = knownHost.prepare(request, state);
  if (!knowledge) return () => false;
  const filters = activeFilters(state.policy).filter(
    (filter) => filter !== knownHost && !filter.passing && !filter.clusterWide,
  );
  const checks = prepareChecks(state, request, filters);
  // Whether a host has SMT, which is a trait, is read from its layout.
  const withoutLayout = checks.filter(
    ({ filter }) =>
      !filter.cellClaims && (filter !== traits || request.shape.threadPolicy === 'prefer'),
  );
  const withoutSize = withoutLayout.filter(({ filter }) => filter.kind === 'eligibility');
  return (host) => {
    if (knowledge(host) > 0) return false;
    // Use that Nova counts beyond ours can only leave less room.
    if (host.spec.assumed?.join() === 'node-use' && host.spec.known === 'all')
      return passes(checks, host);
    const isUnsized = host.spec.known === 'name' || request.vm.flavor.standIn !== undefined;
    return passes(isUnsized ? withoutSize : withoutLayout, host);
  };
}

export function isWantOfKnowledge({ rule }: Shortage): boolean {
  return rule === knownHost.id;
}

/** Once known, these hosts might take the VM, if need be after moves. */
export function isInDoubt({ shortages }: Refusal): boolean {
  return (
    shortages.some(isWantOfKnowledge) &&
    shortages.every((shortage) => shortage.curable || isWantOfKnowledge(shortage))
  );
}
