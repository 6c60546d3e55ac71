import { addCount, itemAt } from '@/lib/model/collections';
import type { Planning } from '@/lib/model/planning';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Action, Step } from '../plan';
import { rehearse, type Terms } from './rehearse';
import { busyHostsOf, type StepStatus } from './steps';

export type Limits = Pick<Planning, 'perHost' | 'perCluster'>;

/**
 * The first step that may be sent now, or undefined if none may.
 * `inFlight` lists the hosts of every start and migration under way in the cluster, anyone's.
 */
export function nextStep(
  steps: Action[],
  statuses: StepStatus[],
  inFlight: string[][],
  limits: Limits,
): number | undefined {
  if (inFlight.length >= limits.perCluster) return undefined;
  const busy = new Map<string, number>();
  for (const host of inFlight.flat()) addCount(busy, host, 1);
  const hasSlot = (host: string) => (busy.get(host) ?? 0) < limits.perHost;
  const index = steps.findIndex(
    (step, at) => statuses[at] === 'ready' && busyHostsOf(step).every(hasSlot),
  );
  return index < 0 ? undefined : index;
}

/** As `nextStep`, but passes over those that the cluster would refuse as it is now. */
export function firstThatWorks(
  state: ClusterState,
  steps: Action[],
  given: StepStatus[],
  inFlight: string[][],
  terms: Terms,
): number | undefined {
  const statuses = [...given];
  for (;;) {
    const index = nextStep(steps, statuses, inFlight, state.settings.planning);
    if (index === undefined || typeof rehearse(state, itemAt(steps, index), terms) !== 'string')
      return index;
    statuses[index] = 'waiting';
  }
}

type Ordered = Action & Pick<Step, 'waitsFor'>;

/** How long Run all takes if each step takes `secondsOf` it. */
export function estimateSeconds<Timed extends Ordered>(
  steps: Timed[],
  limits: Limits,
  secondsOf: (step: Timed) => number,
): number {
  const statuses = steps.map((): StepStatus => 'waiting');
  const underWay: { index: number; hosts: string[]; endsAt: number }[] = [];
  let now = 0;
  for (;;) {
    markReady(steps, statuses);
    const index = nextStep(
      steps,
      statuses,
      underWay.map(({ hosts }) => hosts),
      limits,
    );
    if (index !== undefined) {
      const step = itemAt(steps, index);
      statuses[index] = 'under-way';
      underWay.push({ index, hosts: busyHostsOf(step), endsAt: now + secondsOf(step) });
      continue;
    }
    const first = underWay.sort((a, b) => b.endsAt - a.endsAt).pop();
    if (!first) return now;
    statuses[first.index] = 'done';
    now = first.endsAt;
  }
}

function markReady(steps: Ordered[], statuses: StepStatus[]): void {
  for (const [index, { waitsFor }] of steps.entries()) {
    const isFree = statuses[index] === 'waiting' && waitsFor.every((at) => statuses[at] === 'done');
    if (isFree) statuses[index] = 'ready';
  }
}
