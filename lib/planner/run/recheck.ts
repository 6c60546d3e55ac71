import { itemAt } from '@/lib/model/collections';
import { isOnItsWay } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Goal, Step } from '../plan';
import { hostsToEmpty } from './host-changes';
import { isBetter, type Measure, measureGoal, slotCounterFor } from './measure';
import { rehearse, type Terms } from './rehearse';
import type { Run } from './run';
import { applyStep, type StepStatus } from './steps';

/** A step that is not to be sent, because it cannot be taken or because the goal has no use for it. */
export interface Obstacle {
  index: number;
  kind: 'impossible' | 'needless';
  why: string;
}

export function describeObstacle({ index, kind, why }: Obstacle): string {
  return `Step ${index + 1} is no longer ${kind === 'impossible' ? 'possible' : 'needed'}. ${why}`;
}

/** What is left of a plan, held against the cluster as it is now. */
export interface Recheck {
  /** A step with an obstacle is `stopped`. Those behind it go on if they can do without it. */
  statuses: StepStatus[];
  /** In the order of the steps. */
  obstacles: Obstacle[];
  /** Where the plan ends if every step that is still to be sent works. */
  forecast: Measure;
}

interface RecheckTerms {
  today: string;
  /** Whether the steps that have failed are to be tried again. */
  retries: boolean;
}

export function recheck(state: ClusterState, plan: Run, { today, retries }: RecheckTerms): Recheck {
  const { request, result, statuses } = plan;
  const terms = { today, cloudChoosesCells: request.cloudChoosesCells };
  const closed: StepStatus[] = ['done', 'under-way', ...(retries ? [] : ['failed' as const])];
  const open = statuses.flatMap((status, index) => (closed.includes(status) ? [] : index));

  const { obstacles, forecast } = state.trial(() => {
    landMovesInFlight(state, plan);
    return replayWhatIsNeeded(state, plan, terms, open);
  });
  obstacles.sort((a, b) => a.index - b.index);
  return {
    statuses: statusesGiven(result.steps, statuses, obstacles, retries),
    obstacles,
    forecast,
  };
}

/** The plan's own, and anyone's that leave a host to be emptied. */
function landMovesInFlight(state: ClusterState, { request, result, statuses }: Run): void {
  const own = result.steps.filter((_, index) => statuses[index] === 'under-way');
  for (const step of own) {
    const claim = state.vms.get(step.vmId)?.claim;
    if (claim) applyStep(state, { ...step, to: claim });
  }
  for (const name of hostsToEmpty(request, result)) {
    for (const { vm, isClaim } of [...(state.findHost(name)?.holdings.values() ?? [])]) {
      if (isOnItsWay(vm) && !isClaim)
        applyStep(state, { kind: 'migrate', vmId: vm.id, to: vm.claim });
    }
  }
}

interface Replay extends Omit<Recheck, 'statuses'> {
  taken: number[];
}

/** Takes each of the steps that can be taken, and passes over the others. Call it in a trial. */
function replay(state: ClusterState, plan: Run, terms: Terms, indexes: number[]): Replay {
  const taken: number[] = [];
  const obstacles: Obstacle[] = [];
  for (const index of indexes) {
    const step = itemAt(plan.result.steps, index);
    const outcome = rehearse(state, step, terms);
    if (typeof outcome === 'string') {
      const kind = hasLeftAnyway(state, step) ? 'needless' : 'impossible';
      obstacles.push({ index, kind, why: outcome });
    } else {
      applyStep(state, { ...step, to: outcome });
      taken.push(index);
    }
  }
  return { taken, obstacles, forecast: measureGoal(state, plan.request, plan.result) };
}

function hasLeftAnyway(state: ClusterState, { vmId, from, reason }: Step): boolean {
  if (reason.kind === 'host-down') {
    const host = state.findHost(from?.host ?? '');
    return host?.spec.status !== 'down' || !host.holdings.has(vmId);
  }
  return reason.kind === 'empties-host' && !state.findHost(reason.host)?.holdings.has(vmId);
}

/** Leaves out the steps without which the others still work, and end no worse. */
function replayWhatIsNeeded(state: ClusterState, plan: Run, terms: Terms, open: number[]): Replay {
  const { request, result } = plan;
  const now = measureGoal(state, request, result);
  const { whole, sets } = state.trial(() => {
    const replayed = replay(state, plan, terms, open);
    const remainder = { steps: result.steps, taken: replayed.taken, now, after: replayed.forecast };
    return { whole: replayed, sets: findSuspects(state, request.goal, remainder) };
  });
  for (const suspects of sets) {
    const others = whole.taken.filter((index) => !suspects.has(index));
    const lean = state.trial(() => replay(state, plan, terms, others));
    const [best, value] = [whole.forecast.value, lean.forecast.value];
    const isWorse = best !== null && value !== null && isBetter(request.goal, best, value);
    if (isWorse || lean.obstacles.length > 0) continue;
    const needless = Array.from(suspects, ([index, why]): Obstacle => {
      return { index, kind: 'needless', why };
    });
    return { ...lean, obstacles: [...whole.obstacles, ...needless] };
  }
  return whole;
}

/** The replay has shown that the steps without an obstacle need none of those that it left out. */
function statusesGiven(
  steps: Step[],
  before: StepStatus[],
  obstacles: Obstacle[],
  retries: boolean,
): StepStatus[] {
  const leftOut = new Set(obstacles.map(({ index }) => index));
  /** By step: whether those that wait for it have nothing more to wait for. */
  const isPast: boolean[] = [];
  return steps.map(({ waitsFor }, index) => {
    const status = itemAt(before, index);
    const isDue = waitsFor.every((earlier) => isPast[earlier]);
    const isGivenUp = leftOut.has(index) || (status === 'failed' && !retries);
    isPast.push(status === 'done' || (isGivenUp && isDue));

    if (status === 'done' || status === 'under-way' || status === 'failed') return status;
    if (leftOut.has(index)) return 'stopped';
    if (isDue) return 'ready';
    return retries && status === 'stopped' ? 'stopped' : 'waiting';
  });
}

/** Steps by index, each with the reason why it seems to be of no use. */
type Suspects = Map<number, string>;

/** The steps that can still be taken, and where they lead. */
interface Remainder {
  steps: Step[];
  taken: number[];
  now: Measure;
  after: Measure;
}

/**
 * Sets of steps that the goal may not need any more, the largest first. Only a replay without a
 * set tells. `state` is the one after the last step, in a trial, and is spoilt by the search.
 */
function findSuspects(state: ClusterState, goal: Goal, remainder: Remainder): Suspects[] {
  const { steps, taken, now, after } = remainder;
  if (now.value === null || after.value === null) return [];
  const allOf = (indexes: number[], why: string) => new Map(indexes.map((index) => [index, why]));
  const sets: Suspects[] = [];

  const mendsRule = taken.some((index) => itemAt(steps, index).reason.kind === 'repairs');
  if (!isBetter(goal, after.value, now.value) && !mendsRule)
    sets.push(allOf(taken, 'The plan would gain nothing by it.'));

  if (goal.kind === 'make-room' || goal.kind === 'evacuate') {
    const moves = taken.filter((index) => itemAt(steps, index).kind === 'migrate');
    sets.push(allOf(moves, 'There is room without it.'));
  }
  sets.push(fruitlessSteps(state, goal, remainder));
  return sets.filter(({ size }) => size > 0);
}

/** Those that open no slot, free no host, or make room for a VM which will not come. */
function fruitlessSteps(state: ClusterState, goal: Goal, remainder: Remainder): Suspects {
  const { steps, taken, after } = remainder;
  const counter = goal.kind === 'defragment' && slotCounterFor(state, goal.flavor);
  const coming = new Set<string>();

  /** A move that opens no slot stays undone, so that the next is judged without it. */
  function opensSlot(step: Step): boolean {
    const { from } = step;
    if (!counter || !from) return true;
    const slots = () => counter.roomOn(state.host(from.host)).slots;
    const undo = () => applyStep(state, { ...step, to: from });
    const slotsWithout = state.trial(() => {
      undo();
      return slots();
    });
    if (slotsWithout < slots()) return true;
    undo();
    return false;
  }

  function whyFruitless(step: Step): string | null {
    const { reason } = step;
    switch (reason.kind) {
      case 'makes-room':
        return coming.has(reason.forVmId) ? null : 'The VM that it makes room for is not coming.';
      case 'opens-slot':
        return opensSlot(step) ? null : `It would open no slot on ${reason.host}.`;
      case 'empties-host':
        return after.freed?.includes(reason.host) === false
          ? `${reason.host} would not be freed.`
          : null;
      default:
        return null;
    }
  }

  const suspects: Suspects = new Map();
  for (const index of taken.toReversed()) {
    const step = itemAt(steps, index);
    const why = whyFruitless(step);
    if (why) suspects.set(index, why);
    else coming.add(step.vmId);
  }
  return suspects;
}
