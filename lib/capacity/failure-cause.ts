import type { Vm } from '@/lib/model/vm';
import { explain } from '@/lib/scheduler/explain';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import {
  activeFilters,
  cloudFiltersFor,
  describeShortage,
  ruleLabel,
} from '@/lib/scheduler/policy';
import { requestFor } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { describeUnmodelled, unmodelledForVms } from '@/lib/scheduler/unmodelled';
import { doubtAbout } from './doubt';

const OTHER_CAUSES: Record<string, string> = {
  'has-room': 'There is room, as far as Headroom knows',
  unknown: 'Cannot tell',
  'not-scheduling': 'Not for want of a host',
};

export interface FailureCause {
  /** The id of the filter that refuses the last hosts, or one of the other causes. */
  cause: string;
  reason: string;
}

export function labelOfCause(cause: string): string {
  return OTHER_CAUSES[cause] ?? ruleLabel(cause);
}

/** Why the cloud found no host for a server, by the cloud's own rules and the cluster as it is now. */
export function causeOfFailure(state: ClusterState, vm: Vm): FailureCause {
  if (vm.fault && !/no valid host/i.test(vm.fault.message))
    return {
      cause: 'not-scheduling',
      reason: 'The cloud found a host, and the server failed there.',
    };
  const request = requestFor(state, { ...vm, isExpected: true });
  const filters = activeFilters(state.policy).filter(
    (filter) => cloudFiltersFor(state, vm).includes(filter.id) || filter === knownHost,
  );
  const { placement, funnel, refusals } = explain(state, request, filters);
  if (placement) {
    const doubt = describeUnmodelled(unmodelledForVms(state, [vm]), 'it');
    const others = 'The hosts may have been fuller at the time, or the request may have named one.';
    return {
      cause: doubt ? 'unknown' : 'has-room',
      reason: `It would fit on ${placement.host}. ${doubt || others}`,
    };
  }
  const isInDoubt = doubtAbout(state, request);
  const unknown = refusals.find(({ hosts }) => hosts.some((name) => isInDoubt(state.host(name))));
  const rule = unknown ? knownHost.id : funnel.find(({ remaining }) => remaining === 0)?.rule;
  const last = unknown ?? refusals.find(({ shortages }) => shortages[0]?.rule === rule);
  if (!rule || !last) return { cause: 'unknown', reason: 'The cluster has no hosts.' };
  const sentences = last.shortages
    .filter((shortage) => shortage.rule === rule)
    .map(describeShortage);
  return {
    cause: unknown ? 'unknown' : rule,
    reason: `On ${last.hosts[0]}: ${sentences.join(' ')}`,
  };
}
