import { addCount } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import { count, formatNumber } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { type CapacityReport, capacityReport } from '../report';
import { checkEffort, stateWithoutQuotas } from './arrivals';
import { type Churn, type Replayed, replay, type Script, writeScript } from './churn';
import { atRest } from './copy';

export interface Outcome extends Replayed {
  before: CapacityReport;
  after: CapacityReport;
  /** VMs that have no host before the churn. */
  homeless: number;
}

export interface Comparison {
  /** How many starts of each flavor were asked for. */
  asked: Map<string, number>;
  starts: number;
  original: Outcome;
  copy: Outcome;
}

/** Plays the same starts and departures on both. */
export function compare(original: Snapshot, copy: Snapshot, churn: Churn): Comparison {
  checkEffort(churn.starts, original.hosts.length + copy.hosts.length, 'starts');
  const script = writeScript(original, copy, churn);
  const asked = new Map<string, number>();
  for (const { flavor } of script.arrivals) addCount(asked, flavor.name, 1);
  return {
    asked,
    starts: script.arrivals.length,
    original: outcomeOf(original, script),
    copy: outcomeOf(copy, script),
  };
}

function outcomeOf(snapshot: Snapshot, script: Script): Outcome {
  const state = stateWithoutQuotas({ ...snapshot, vms: snapshot.vms.map(atRest) });
  const before = capacityReport(state);
  const homeless = countHomeless(state);
  const replayed = replay(state, script);
  return { ...replayed, before, homeless, after: capacityReport(state) };
}

function countHomeless(state: ClusterState): number {
  return [...state.vms.values()].filter((vm) => !state.roomOf(vm)).length;
}

export function describeComparison({ starts, original, copy }: Comparison): string {
  const here = copy.refusedAt.length;
  const there = original.refusedAt.length;
  const refusals =
    here === there
      ? `Both refuse ${formatNumber(here)} of ${count(starts, 'start')}.`
      : `The copy refuses ${formatNumber(here)} of ${count(starts, 'start')}, and the original ${formatNumber(there)}.`;
  const lost = copy.homeless - original.homeless;
  if (lost <= 0) return refusals;
  return `${refusals} The copy also begins with ${count(lost, 'more VM')} on no host.`;
}
