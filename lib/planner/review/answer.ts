import { count, formatDuration, formatNumber, listNames } from '@/lib/model/words';
import { describeUnmodelled, listUnchecked } from '@/lib/scheduler/unmodelled';
import { type Action, type Goal, type Plan, vmsLeftBy } from '../plan';
import { describeShortfall, describeVerdict } from '../words';
import { describeOverload } from './overload';
import type { PlanRequest } from './request';
import type { Review } from './review';

export function countMoves({ steps }: Pick<Plan, 'steps'>): number {
  return steps.filter((step) => step.kind === 'migrate').length;
}

/** What carrying a plan out gains, in its goal's own measure. A repaired rule counts as a point. */
export function gainOf(goal: Goal, plan: Plan): number {
  const { value, valueBefore = value, emptyHosts = [], steps } = plan;
  switch (goal.kind) {
    case 'defragment':
      return value - valueBefore;
    case 'balance':
      return Math.max(0, valueBefore - value) + countRepairs(plan);
    case 'evacuate':
    case 'make-room':
      return steps.filter(({ kind }) => kind === 'start' || kind === 'evacuate').length;
    case 'hold-room':
      return Number(steps.length > 0);
    default:
      return emptyHosts.length;
  }
}

function countRepairs({ steps }: Plan): number {
  return steps.filter((step) => step.reason.kind === 'repairs').length;
}

/** What the plan does, then what is proven about it. */
export function describePlan(goal: Goal, plan: Plan, review: Review): string {
  const sentences = [
    describeAsModelled(goal, plan, review),
    describeOverload(review.overloadedStep),
    describeUnmodelled(review.unmodelled ?? [], 'a step'),
    describeUncheckedSteps(plan),
  ];
  return sentences.filter(Boolean).join(' ');
}

/** A sentence, or nothing where the rules have checked every move in full. */
export function describeUncheckedSteps({ steps }: { steps: Action[] }): string {
  const marked = steps.filter(({ unchecked }) => unchecked);
  if (marked.length === 0) return '';
  const what = listUnchecked(marked.flatMap(({ unchecked = [] }) => unchecked));
  return `${count(marked.length, 'move is', 'moves are')} unchecked: the cloud will check ${what} before anything moves.`;
}

function describeAsModelled(goal: Goal, plan: Plan, review: Review): string {
  const verdict = describeProof(goal, plan, review);
  const hasRoom =
    goal.kind === 'hold-room'
      ? plan.verdict === 'optimal'
      : goal.kind === 'make-room' && plan.steps.length > 0;
  const repins = plan.steps.filter(({ kind }) => kind === 'repin').length;
  if (repins > 0)
    return `${count(repins, 'repin makes', 'repins make')} room, and no VM has to migrate.`;
  if (hasRoom && countMoves(plan) === 0) {
    return 'There is room as the cluster stands: nothing has to move.';
  }
  if (goal.kind === 'consolidate' && plan.steps.length === 0 && plan.emptyHosts?.length) {
    const saving = review.staysPowered
      ? `. ${STAYS_POWERED}`
      : `, and powering off would save ${formatNumber(review.wattsSaved)} W.`;
    return `${count(plan.emptyHosts.length, 'host is', 'hosts are')} empty already${saving} No move was found that empties more.`;
  }
  if (goal.kind === 'evacuate') return `${describeGain(goal, plan, review)} ${verdict}`.trim();
  return plan.steps.length === 0 ? verdict : `${describeGain(goal, plan, review)} ${verdict}`;
}

const STAYS_POWERED = 'Headroom can disable a host of this cloud, but cannot power it off.';

/** What the search has shown holds only for the hosts that it was allowed to use. */
function describeProof(goal: Goal, plan: Plan, { avoidedHosts = [] }: Review): string {
  if (avoidedHosts.length === 0) return describeVerdict(goal, plan);
  const avoided = `${listNames(avoidedHosts, 5)}, where a step failed`;
  if (plan.verdict === 'impossible') return `No plan reaches the goal while it avoids ${avoided}.`;
  return `${describeVerdict(goal, plan)} That leaves out ${avoided}.`;
}

/** The figures that say why the goal cannot be reached. Null if there are none. */
export function describeLack(plan: Plan, { avoidedHosts = [] }: Review): string | null {
  const shortfall = describeShortfall(plan);
  if (!shortfall || avoidedHosts.length === 0) return shortfall;
  return `${shortfall} That leaves out the room on ${listNames(avoidedHosts, 5)}.`;
}

function describeGain(goal: Goal, plan: Plan, { wattsSaved, staysPowered }: Review): string {
  const moves = (singular: string, plural: string) =>
    count(countMoves(plan), `move ${singular}`, `moves ${plural}`);
  const { emptyHosts = [] } = plan;
  switch (goal.kind) {
    case 'make-room':
    case 'hold-room':
      return `${moves('makes', 'make')} room.`;
    case 'defragment':
      return `${moves('makes', 'make')} room for ${formatNumber(gainOf(goal, plan))} more ${goal.flavor}.`;
    case 'consolidate': {
      if (emptyHosts.length === 0 && goal.reserve)
        return `${moves('makes', 'make')} room for the reserve, and no host is left empty.`;
      const saving = staysPowered
        ? `. ${STAYS_POWERED}`
        : `, which saves ${formatNumber(wattsSaved)} W.`;
      return `${moves('leaves', 'leave')} ${count(emptyHosts.length, 'host')} empty${saving}`;
    }
    case 'drain':
      return emptyHosts.length === goal.hosts.length
        ? `${moves('empties', 'empty')} ${listNames(emptyHosts, 3)}.`
        : `${moves('takes', 'take')} away ${plan.verdict === 'impossible' ? 'what can leave' : 'some'}, but ${count(vmsLeftBy(plan).length, 'VM stays', 'VMs stay')}.`;
    case 'evacuate':
      return describeEvacuation(gainOf(goal, plan), plan);
    case 'balance': {
      const repairs = countRepairs(plan);
      return repairs === 0
        ? `${moves('evens', 'even')} out the hosts.`
        : `${moves('is', 'are')} worth making, ${formatNumber(repairs)} to mend a broken rule.`;
    }
  }
}

function describeEvacuation(evacuated: number, plan: Plan): string {
  const left = vmsLeftBy(plan).length;
  const moves = countMoves(plan);
  if (evacuated === 0)
    return left > 0 ? `None of its ${count(left, 'VM')} can be evacuated yet.` : 'It has no VMs.';
  const room = moves > 0 ? `, once ${count(moves, 'move has', 'moves have')} made room` : '';
  const staying = left > 0 ? ` ${count(left, 'VM stays', 'VMs stay')} down.` : '';
  return `${count(evacuated, 'VM gets', 'VMs get')} a new host${room}.${staying}`;
}

/** What a goal with a move limit counts. Null for the others, which count moves. */
export function measureOf(goal: Goal): string | null {
  switch (goal.kind) {
    case 'defragment':
      return `Slots for ${goal.flavor}`;
    case 'consolidate':
      return 'Empty hosts';
    case 'balance':
      return 'Spread (points)';
    default:
      return null;
  }
}

/** What a plan must do without because of earlier failures, or null if there is nothing. */
export function describeAvoidance(
  { avoidHosts, refused }: PlanRequest,
  nameOf: (vmId: string) => string | undefined,
): string | null {
  const pairs = refused
    .filter(({ host }) => !avoidHosts.includes(host))
    .map(({ vmId, host }) => `${nameOf(vmId) ?? vmId} to ${host}`);
  const sentences = [
    avoidHosts.length > 0 &&
      `The plan sends nothing to ${listNames(avoidHosts, 5)}, where a step failed.`,
    pairs.length > 0 && `The plan does not send ${listNames(pairs, 5)}, which failed before.`,
  ];
  return sentences.filter(Boolean).join(' ') || null;
}

/** The conditions that a plan was made under. What is proven about it holds under these. */
export function describeTerms(
  request: PlanRequest,
  plan: Plan,
  nameOf: (vmId: string) => string | undefined,
): string {
  const { goal, leaveAlone, allowCold, cloudChoosesCells } = request;
  const alone = leaveAlone.flatMap((id) => nameOf(id) ?? []);
  const reserve = goal.kind === 'consolidate' && goal.reserve;
  const sentences = [
    goal.kind === 'consolidate' && describeFailureReserve(goal, plan),
    goal.kind === 'hold-room' &&
      `It creates no VM, and then holds the room for ${formatDuration(60 * goal.minutes)}.`,
    goal.kind === 'evacuate' &&
      goal.rebuild.length > 0 &&
      `Losing a local disk was accepted for ${count(goal.rebuild.length, 'VM')}.`,
    reserve && `It keeps room for ${formatNumber(reserve.count)} of ${reserve.flavor}.`,
    alone.length > 0 && `It leaves ${listNames(alone, 5)} alone.`,
    allowCold && 'Cold migration is allowed.',
    cloudChoosesCells && 'The cloud chooses the NUMA nodes.',
  ];
  return sentences.filter(Boolean).join(' ');
}

function describeFailureReserve(
  { failureReserve }: Extract<Goal, { kind: 'consolidate' }>,
  { exemptions }: Plan,
): string | null {
  if (failureReserve === false) return 'It keeps no room for a host failure.';
  if (!exemptions) return null;
  const kept = 'It keeps room for a host failure, and a slot for each flavor that has one.';
  if (exemptions.hosts.length === 0) return kept;
  return `${kept} Left out is a failure of ${listNames(exemptions.hosts, 3)}, for which no room is found today either.`;
}
