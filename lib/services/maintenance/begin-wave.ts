import { itemAt } from '@/lib/model/collections';
import { listNames } from '@/lib/model/words';
import { earliestStart } from '@/lib/planner/rolling/request';
import { skippedEarly, type Turn } from '@/lib/planner/rolling/turn';
import { requireActions } from '../operations/driver-of';
import {
  afterRest,
  auditRun,
  awaitRead,
  mayRest,
  pause,
  pausing,
  type RunInCluster,
  resting,
  sleepUntil,
  update,
} from './pass';
import { planRun } from './replan';
import { type StoredRun, waitingHosts, withTurns } from './stored';
import { HOST_GONE } from './words';

/** A run that has planned this often without handing a host over is going in circles. */
const MOST_TRIES = 10;

export function whyInCircles({ tries }: StoredRun): string | null {
  return tries < MOST_TRIES
    ? null
    : `The run has planned ${MOST_TRIES} times without getting a host ready. Its operations show what went wrong.`;
}

/** Plans the rest of the run from a fresh read, and gives the hosts of its first wave their turn. */
export async function beginWave(seen: RunInCluster): Promise<boolean> {
  const { run, cluster, now } = seen;
  const waiting = waitingHosts(run);
  const gone = waiting.filter((name) => !cluster.state.findHost(name));
  if (gone.length > 0) {
    const skipped = gone.map((host) => skippedEarly(host, now, HOST_GONE));
    return update(run, async () => ({ turns: withTurns(run, skipped) }));
  }
  const expected = run.outline?.waves.find(({ hosts }) =>
    hosts.some((host) => waiting.includes(host)),
  );
  const start = afterRest(run, earliestStart(run.terms, now, expected?.seconds));
  if (start > now) return sleepUntil(seen, start);
  const circles = whyInCircles(run);
  if (circles) return pause(run, circles);
  requireActions(cluster);
  if (!seen.isFresh) return awaitRead(seen);

  const { outline, firstWave } = await planRun(seen);
  return update(run, async (change) => {
    // For a minute after a VM's deletion, Nova still counts it on its NUMA node.
    const isRecounting = change.state.hosts.some(({ spec }) => spec.assumed?.includes('node-use'));
    if (!firstWave && isRecounting && mayRest(run)) return { outline, ...resting(run) };
    if (!firstWave) return { outline, ...(await pausing(change, run, outline.answer)) };
    const wave = 1 + Math.max(0, ...run.turns.map((turn) => turn.wave ?? 0));
    const beganAt = new Date().toISOString();
    const turns = firstWave.hosts.map((host): Turn => {
      const reopens = change.state.findHost(host)?.spec.status === 'enabled';
      return { host, phase: 'emptying', wave, beganAt, since: beganAt, reopens, stoppedVmIds: [] };
    });
    await auditRun(
      change,
      run,
      'wave',
      `Wave ${wave} begins, with ${listNames(firstWave.hosts, Infinity)}`,
    );
    return {
      outline,
      turns: withTurns(run, turns),
      steps: firstWave.steps,
      waveSeconds: itemAt(outline.waves, 0).seconds,
      tries: run.tries + 1,
    };
  });
}
