import { compareNames, sum } from '@/lib/model/collections';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { clearsHosts } from '../plan';
import { idleWattsOf, type Review } from '../review/review';
import { hostsToEmpty } from './host-changes';
import { isBetter, type Measure, measureGoal } from './measure';
import type { Obstacle } from './recheck';
import { promiseOf, type Run } from './run';

/** `unknown` is a goal that cannot be measured. */
type Outcome = 'reached' | 'in-part' | 'not-reached' | 'unknown';

/** What has become of a host that a plan was to empty. */
export const HOST_FATES = [
  'not-empty',
  'removed',
  // Empty, and takes no VMs.
  'closed',
  // Empty, and enabled.
  'open',
  'powered-off',
  // Empty and on standby, but nothing has switched it off.
  'still-powered',
  // Empty and on standby, but the run has not heard that it was switched off.
  'power-unknown',
] as const;
export type HostFate = (typeof HOST_FATES)[number];

/** What a fresh read showed after a run. Plain data, stored as it is. */
export interface Ending {
  measuredAt: string;
  outcome: Outcome;
  /** In the terms of `Measure`. */
  value: number | null;
  whyUnknown?: string;
  /** The VMs that are still on a host to empty, or that were to start and do not run. */
  vms: { id: string; name: string; host: string | null }[];
  hosts: { name: string; fate: HostFate }[];
  /** What the hosts that are off drew when idle. */
  wattsSaved: number;
  /** Why steps were not sent. */
  obstacles: Obstacle[];
  /** Null if the plan's scope is gone. */
  figures: Pick<Review, 'after' | 'slots'> | null;
}

/** `state` must come from a read that began after the last step had ended. */
export function measureEnding(
  state: ClusterState,
  plan: Run,
): Omit<Ending, 'measuredAt' | 'obstacles' | 'figures'> {
  const { request, result, review } = plan;
  const measure = measureGoal(state, request, result, 'full');
  const toEmpty = hostsToEmpty(request, result);
  const hosts = toEmpty.map((name) => ({ name, fate: fateOf(state.findHost(name), plan) }));
  const held = toEmpty.flatMap((name) => state.findHost(name)?.vmIds ?? []);
  const off = hosts.filter(({ fate }) => fate === 'powered-off');
  return {
    outcome: outcomeOf(plan, measure),
    value: measure.value,
    whyUnknown: measure.whyUnknown,
    vms: Array.from(new Set([...measure.vmIds, ...held]), (id) => {
      const vm = state.vms.get(id);
      const name = vm?.name ?? review.vms[id]?.name ?? id;
      return { id, name, host: (vm && state.roomOf(vm)?.host) ?? null };
    }).sort((a, b) => compareNames(a.name, b.name)),
    hosts,
    wattsSaved:
      request.goal.kind === 'consolidate' ? sum(off, ({ name }) => idleWattsOf(state, name)) : 0,
  };
}

function fateOf(host: HostState | undefined, { review, standbyTries }: Run): HostFate {
  if (!host) return 'removed';
  if (host.holdings.size > 0) return 'not-empty';
  if (host.spec.status === 'enabled') return 'open';
  if (host.spec.status !== 'standby') return 'closed';
  if (review.staysPowered) return 'still-powered';
  const isOff = standbyTries.some((tried) => tried.host === host.name && tried.error === null);
  return isOff ? 'powered-off' : 'power-unknown';
}

function outcomeOf(plan: Run, { value }: Measure): Outcome {
  if (value === null) return 'unknown';
  const { request, result, statuses, standbyTries } = plan;
  const { goal } = request;
  const { before, after } = promiseOf(plan);
  const repairs = statuses.filter((_, index) => result.steps[index]?.reason.kind === 'repairs');
  const isComplete =
    repairs.every((status) => status === 'done') &&
    standbyTries.every(({ error }) => error === null);
  const wanted = clearsHosts(goal) ? 0 : after;
  if (isComplete && !isBetter(goal, wanted, value)) return 'reached';

  const hasGained = {
    // A VM that came late may have taken the place of one that left.
    drain: statuses.includes('done'),
    evacuate: value < before,
    consolidate: value > 0,
    balance: repairs.includes('done') || value < before,
    defragment: value > before,
    'make-room': value > before,
    'hold-room': value > before,
  }[goal.kind];
  return hasGained ? 'in-part' : 'not-reached';
}
