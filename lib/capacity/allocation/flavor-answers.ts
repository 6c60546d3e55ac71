import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { hasEnded, whyNotAdmitted } from '@/lib/scheduler/admission';
import { passes, prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { QUOTA_FILTERS } from '@/lib/scheduler/filters/quota';
import { describeShortage } from '@/lib/scheduler/policy';
import { checkCreatable, newVm, requestFor } from '@/lib/scheduler/request';
import { placeOnStandby } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { unmodelledForFlavor } from '@/lib/scheduler/unmodelled';
import { doubtAbout } from '../doubt';

export const FLAVOR_ANSWERS = [
  'can-start',
  'project-ended',
  'not-granted',
  'over-quota',
  'cannot-boot',
  'no-capacity',
  'cannot-tell',
] as const;
export type FlavorAnswerKind = (typeof FLAVOR_ANSWERS)[number];

/** For a tenant, so `why` never speaks of a host or of another project. */
export interface FlavorAnswer {
  answer: FlavorAnswerKind;
  why: string;
}

const NO_CAPACITY: FlavorAnswer = {
  answer: 'no-capacity',
  why: 'The cloud has no room for it at the moment. Choose another flavor, or ask an administrator.',
};

const CANNOT_BOOT: FlavorAnswer = {
  answer: 'cannot-boot',
  why: 'Its settings contradict each other. Choose another flavor, or tell an administrator.',
};

const CANNOT_TELL: FlavorAnswer = {
  answer: 'cannot-tell',
  why: 'Headroom knows too little of the cloud to say. It may start.',
};

export function answerFor(
  state: ClusterState,
  project: string,
  flavor: Flavor,
  today: string,
): FlavorAnswer {
  const vm = newVm('', flavor, { project });
  const refusal = whyNotAdmitted(state, vm, today);
  if (refusal) {
    const isOver = hasEnded(state.projects.get(project) ?? { endsOn: null }, today);
    return { answer: isOver ? 'project-ended' : 'not-granted', why: refusal };
  }
  if (attempt(() => checkCreatable(state, vm)).error) return CANNOT_BOOT;
  const [anyHost] = state.hosts;
  if (!anyHost) return NO_CAPACITY;

  const request = requestFor(state, vm);
  const overQuota = shortagesOn(prepareChecks(state, request, QUOTA_FILTERS), anyHost);
  if (overQuota.length > 0)
    return { answer: 'over-quota', why: overQuota.map(describeShortage).join(' ') };
  const checks = prepareChecks(state, request);
  const fits = state.hosts.some((host) => passes(checks, host)) || placeOnStandby(state, request);
  if (!fits) return state.hosts.some(doubtAbout(state, request)) ? CANNOT_TELL : NO_CAPACITY;
  const isSure = unmodelledForFlavor(state, flavor).length === 0;
  return isSure ? { answer: 'can-start', why: '' } : CANNOT_TELL;
}
