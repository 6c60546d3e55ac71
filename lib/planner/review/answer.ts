import { count, formatNumber, listNames } from '@/lib/model/words';
import type { Goal, Plan } from '../plan';
import { describeVerdict } from '../words';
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
    case 'make-room':
      return steps.length - countMoves(plan);
    default:
      return emptyHosts.length;
  }
}

function countRepairs({ steps }: Plan): number {
  return steps.filter((step) => step.reason.kind === 'repairs').length;
}

/** What the plan does, then what is proven about it. */
export function describePlan(goal: Goal, plan: Plan, review: Review): string {
  const verdict = describeVerdict(goal, plan);
  if (goal.kind === 'make-room' && plan.steps.length > 0 && countMoves(plan) === 0) {
    return 'There is room as the cluster stands: nothing has to move.';
  }
  if (goal.kind === 'consolidate' && plan.steps.length === 0 && plan.emptyHosts?.length) {
    return `${count(plan.emptyHosts.length, 'host is', 'hosts are')} empty already, and powering off would save ${formatNumber(review.wattsSaved)} W. No move was found that empties more.`;
  }
  return plan.steps.length === 0 ? verdict : `${describeGain(goal, plan, review)} ${verdict}`;
}

function describeGain(goal: Goal, plan: Plan, { wattsSaved }: Review): string {
  const moves = (singular: string, plural: string) =>
    count(countMoves(plan), `move ${singular}`, `moves ${plural}`);
  const { emptyHosts = [] } = plan;
  switch (goal.kind) {
    case 'make-room':
      return `${moves('makes', 'make')} room.`;
    case 'defragment':
      return `${moves('makes', 'make')} room for ${formatNumber(gainOf(goal, plan))} more ${goal.flavor}.`;
    case 'consolidate':
      return `${moves('leaves', 'leave')} ${count(emptyHosts.length, 'host')} empty, which saves ${formatNumber(wattsSaved)} W.`;
    case 'drain':
      return emptyHosts.length === goal.hosts.length
        ? `${moves('empties', 'empty')} ${listNames(emptyHosts, 3)}.`
        : `${moves('takes', 'take')} away what can leave, but ${count(plan.blockers.length, 'VM stays', 'VMs stay')}.`;
    case 'balance': {
      const repairs = countRepairs(plan);
      return repairs === 0
        ? `${moves('evens', 'even')} out the hosts.`
        : `${moves('is', 'are')} worth making, ${formatNumber(repairs)} to mend a broken rule.`;
    }
  }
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

/** The conditions that a plan was made under. What is proven about it holds under these. */
export function describeTerms(
  request: PlanRequest,
  nameOf: (vmId: string) => string | undefined,
): string {
  const { goal, leaveAlone, avoidHosts, allowCold, cloudChoosesCells } = request;
  const alone = leaveAlone.flatMap((id) => nameOf(id) ?? []);
  const reserve = goal.kind === 'consolidate' && goal.reserve;
  const sentences = [
    reserve && `It keeps room for ${formatNumber(reserve.count)} of ${reserve.flavor}.`,
    alone.length > 0 && `It leaves ${listNames(alone, 5)} alone.`,
    avoidHosts.length > 0 &&
      `It sends nothing to ${listNames(avoidHosts, 5)}, where a step failed.`,
    allowCold && 'Cold migration is allowed.',
    cloudChoosesCells && 'The cloud chooses the NUMA nodes.',
  ];
  return sentences.filter(Boolean).join(' ');
}
