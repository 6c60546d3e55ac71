import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { whyNotAdmitted } from '@/lib/scheduler/admission';
import { passes, prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { QUOTA_FILTERS } from '@/lib/scheduler/filters/quota';
import { describeShortage } from '@/lib/scheduler/policy';
import { checkCreatable, newVm, requestFor } from '@/lib/scheduler/request';
import { placeOnStandby } from '@/lib/scheduler/standby';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

export type FlavorAnswerKind = 'can-start' | 'not-granted' | 'over-quota' | 'no-capacity';

/** For a tenant, so `why` never speaks of a host or of another project. */
export interface FlavorAnswer {
  answer: FlavorAnswerKind;
  why: string;
}

const NO_CAPACITY: FlavorAnswer = {
  answer: 'no-capacity',
  why: 'The cloud has no room for it at the moment. Choose another flavor, or ask an administrator.',
};

export function answerFor(
  state: ClusterState,
  project: string,
  flavor: Flavor,
  today: string,
): FlavorAnswer {
  const vm = newVm('', flavor, { project });
  const refusal = whyNotAdmitted(state, vm, today);
  if (refusal) return { answer: 'not-granted', why: refusal };
  const [anyHost] = state.hosts;
  if (!anyHost || attempt(() => checkCreatable(state, vm)).error) return NO_CAPACITY;

  const request = requestFor(state, vm);
  const overQuota = shortagesOn(prepareChecks(state, request, QUOTA_FILTERS), anyHost);
  if (overQuota.length > 0)
    return { answer: 'over-quota', why: overQuota.map(describeShortage).join(' ') };
  const checks = prepareChecks(state, request);
  const fits = state.hosts.some((host) => passes(checks, host)) || placeOnStandby(state, request);
  return fits ? { answer: 'can-start', why: '' } : NO_CAPACITY;
}
