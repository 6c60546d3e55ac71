import { formatInZone } from '@/lib/model/window';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { earliestStart } from '@/lib/planner/rolling/request';
import type { TimedWave } from '@/lib/planner/rolling/timeline';
import type { Phase } from '@/lib/planner/rolling/turn';
import { type StoredRun, turnsIn } from './stored';

export function describeKeeping(host: string, reason: string): string {
  return `The maintenance run "${reason}" keeps ${host} out of service. Wait for its turn to end, or skip it there.`;
}

/** Such as "4 of 6 hosts are done. cmp-2 was skipped." */
export function describeTally({ terms, turns }: Pick<StoredRun, 'terms' | 'turns'>): string {
  const hostsIn = (phase: Phase) =>
    turns.filter((turn) => turn.phase === phase).map(({ host }) => host);
  const skipped = hostsIn('skipped');
  const done = hostsIn('done').length;
  const tally = `${formatNumber(done)} of ${count(terms.hosts.length, 'host')} ${done === 1 || terms.hosts.length === 1 ? 'is' : 'are'} done.`;
  return skipped.length === 0
    ? tally
    : `${tally} ${listNames(skipped, 4)} ${skipped.length === 1 ? 'was' : 'were'} skipped.`;
}

/** A run's answer: what its plan says, until it has begun. */
export function describeRun(run: StoredRun, waves: TimedWave[], now: Date): string {
  const { state, outline, terms } = run;
  if (state === 'ready')
    return run.isOutlineDue ? 'The waves are being planned…' : (run.note ?? outline?.answer ?? '');
  const tally = describeTally(run);
  const troubles = turnsIn(run, 'done').flatMap(({ note }) => note ?? []);
  if (state === 'done') return [tally, ...troubles].join(' ');
  if (state !== 'running') return tally;

  const wave = waves.find((each) => each.state !== 'over');
  const isClosed = turnsIn(run, 'emptying').length > 0 || wave?.state === 'planned';
  const goesOn = wave?.state === 'planned' ? wave.startsAt : earliestStart(terms, now);
  if (isClosed && goesOn > now)
    return `${tally} It waits until ${formatInZone(goesOn, terms.timeZone)} (${terms.timeZone}).`;
  if (wave?.state !== 'under-way') return `${tally} The next wave is being planned.`;
  return `${tally} Wave ${wave.number} of ${waves.at(-1)?.number} is under way.`;
}

export function describeOccupied(host: string, vms: string[]): string {
  return `${host} was handed over empty, and now runs ${listNames(vms, 4)}. Do not work on it until that is stopped or moved in the cloud.`;
}

export function describeFoundOccupied(host: string, vms: string[]): string {
  return `${host} was handed over empty, and came back with ${listNames(vms, 4)}. Check that the work on it did no harm there.`;
}

export const HOST_GONE = 'It is no longer in the cluster.';
