import { count, formatNumber, listNames } from '@/lib/model/words';
import { antiAffinity } from '@/lib/scheduler/filters/server-groups';
import { describeUncheckedSteps } from '../review/answer';
import { describeBlocker } from '../words';
import type { LeftOut, RollingBlocker, RollingPlan } from './plan';
import { countSteps } from './planner';

/** What the plan does, what it leaves out, and what is proven about it. */
export function describeRolling(plan: RollingPlan): string {
  const { waves, leftOut } = plan;
  if (waves.length === 0)
    return leftOut.length > 0 ? describeStandstill(plan) : 'No host is waiting for its turn.';
  const hosts = count(waves.flatMap((wave) => wave.hosts).length, 'host');
  const moves = count(countSteps(waves), 'move');
  const left = leftOut.map(({ host }) => host);
  const sentences = [
    `${count(waves.length, 'wave takes', 'waves take')} ${hosts} out of service, with ${moves}.`,
    left.length > 0 ? `No way was found to empty ${listNames(left, 3)}.` : describeProof(plan),
    describeUncheckedSteps({ steps: waves.flatMap(({ steps }) => steps) }),
  ];
  return sentences.filter(Boolean).join(' ');
}

function describeProof({ verdict, value, bound }: RollingPlan): string {
  if (verdict === 'optimal') return 'No plan needs fewer waves or moves.';
  if (value === bound) return 'The limits allow no fewer waves, but fewer moves may be possible.';
  return `The limits alone would allow ${formatNumber(bound)}, and a shorter plan may exist.`;
}

function describeStandstill({ blockers, leftOut }: RollingPlan): string {
  const refusal = blockers.find((each) => each.refusal?.shortage.rule === antiAffinity.id)?.refusal;
  if (refusal && refusal.refused === refusal.asked)
    return `No host can be emptied: group ${refusal.shortage.resource} needs ${count(refusal.asked + 1, 'host')}. Add a host, or stop one member at a time.`;
  if (leftOut.every(({ why }) => why === 'reserve'))
    return 'No host can be out and still leave room for the failure of another.';
  if (leftOut.every(({ why }) => why === 'out'))
    return 'Each host that is left is down or has no power.';
  return 'No way was found to empty any of the hosts.';
}

export const LEFT_OUT_WORDS: Record<LeftOut['why'], string> = {
  blocked: 'It has VMs that cannot move.',
  reserve: 'With it out, no room was found for the failure of another host.',
  room: 'No way was found to fit all its VMs on the other hosts.',
  out: 'It is down or has no power.',
};

export function describeRollingBlocker(blocker: RollingBlocker): string {
  const { coldHost, whyNotLive } = blocker;
  const why = describeBlocker(blocker);
  if (!whyNotLive) return why;
  const cold = `${why} ${coldHost} would take it only cold.`;
  return why.includes(whyNotLive) ? cold : `${cold} ${whyNotLive}`;
}

/** A sentence, or nothing where the reserve covers every VM. */
export function describeUncovered({ uncoveredVmIds: { length } }: RollingPlan): string {
  if (length === 0) return '';
  return `Even now the other hosts may have no room for ${count(length, 'VM')} after a host failure, so the run keeps such room only for the rest.`;
}
