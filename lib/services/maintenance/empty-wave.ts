import { isOut } from '@/lib/model/host';
import { isOnItsWay } from '@/lib/model/vm';
import { BEING_BUILT } from '@/lib/model/vm-status';
import { listNames } from '@/lib/model/words';
import { earliestStart } from '@/lib/planner/rolling/request';
import { vmsToStop } from '@/lib/planner/rolling/terms';
import { inPhase, type Turn } from '@/lib/planner/rolling/turn';
import type { Holding } from '@/lib/scheduler/state/host-state';
import { beginOperation } from '../operations/begin';
import { cloudPlatformOf } from '../operations/driver-of';
import { setHostStatus } from '../operations/host-status';
import type { ClusterChange } from '../store/cluster-change';
import { queueSync } from '../sync/request';
import { whyInCircles } from './begin-wave';
import { handOver } from './hand-over';
import {
  afterRest,
  auditRun,
  awaitRead,
  isBusyOn,
  mayRest,
  operatorOf,
  pause,
  type RunInCluster,
  resting,
  sleepUntil,
  update,
} from './pass';
import { planRun } from './replan';
import { sendWaveStep } from './send-step';
import { type StoredRun, turnsIn, withTurns } from './stored';

/** Nova may have chosen a host just before it was disabled, and shows that only a moment later. */
const BUILD_SHOWS_WITHIN_MS = 30_000;

/** Closes the hosts of the current wave, empties them, and hands them over once a fresh read shows that. */
export async function emptyWave(seen: RunInCluster): Promise<boolean> {
  const { run, cluster, now } = seen;
  const turns = turnsIn(run, 'emptying');
  const hosts = turns.map(({ host }) => host);
  // A VM that is off for its host's turn is not left so until the next window.
  const isCommitted = turns.some(({ stoppedVmIds }) => stoppedVmIds.length > 0);
  const resume = afterRest(run, isCommitted ? now : earliestStart(run.terms, now));
  if (resume > now) return sleepUntil(seen, resume);

  const lost = hosts.find((name) => isOut(cluster.state.findHost(name)?.spec.status ?? 'down'));
  if (lost)
    return pause(
      run,
      `${lost} has stopped answering before it was handed over. Bring it back, or skip it.`,
    );
  if (await closeHosts(seen, hosts)) return true;
  if (run.steps.length > 0) return sendWaveStep(seen);
  if (await isBusyOn(run, hosts)) return false;
  if (!seen.isFresh) return awaitRead(seen);

  if (mayRest(run) && isUnsettled(seen, turns)) return update(run, async () => resting(run));
  return goOnFromRead(seen, turns);
}

/** oVirt closes a host only once it is empty. Someone may also have enabled one again. */
async function closeHosts({ run, cluster }: RunInCluster, hosts: string[]): Promise<boolean> {
  const waitsForEmpty = cloudPlatformOf(cluster)?.closesOnlyEmptyHosts;
  const open = hosts
    .map((name) => cluster.state.host(name))
    .find(
      ({ spec, holdings }) => spec.status === 'enabled' && !(waitsForEmpty && holdings.size > 0),
    );
  if (!open) return false;
  const status = await setHostStatus(
    operatorOf(run),
    { id: run.clusterId },
    open.name,
    'maintenance',
    run.terms.reason,
  );
  if (status !== 'enabled') return update(run, async () => ({}));
  // It has a VM that no read has shown yet.
  const circles = whyInCircles(run);
  if (circles) return pause(run, `The cloud does not put ${open.name} into maintenance.`);
  await update(run, async (change) => {
    await queueSync(change.tx, run.clusterId, 'full');
    return resting(run);
  });
  return true;
}

/** Whether the cloud is in the middle of something that decides what the hosts hold. */
function isUnsettled({ cluster: { state }, now }: RunInCluster, turns: Turn[]): boolean {
  const isMoving = ({ vm }: Holding) => isOnItsWay(vm) || vm.cloudState === BEING_BUILT;
  if (turns.some(({ host }) => [...state.host(host).holdings.values()].some(isMoving))) return true;
  const isJustClosed = turns.some(
    ({ beganAt }) => now.getTime() - Date.parse(beganAt) < BUILD_SHOWS_WITHIN_MS,
  );
  return (
    isJustClosed &&
    [...state.vms.values()].some(
      ({ cloudState, placement }) => cloudState === BEING_BUILT && !placement,
    )
  );
}

/** The wave is planned again, which also checks the reserve. A host that can no longer be emptied gives up its turn. */
async function goOnFromRead(seen: RunInCluster, turns: Turn[]): Promise<boolean> {
  const { run, now } = seen;
  const { firstWave: wave } = await planRun(
    seen,
    turns.map(({ host }) => host),
  );
  const dropped = turns.filter(({ host }) => !wave?.hosts.includes(host));
  if (wave && dropped.length + wave.steps.length + wave.stopVmIds.length === 0)
    return handOver(seen, turns);

  const circles = whyInCircles(run);
  if (circles) return pause(run, circles);
  return update(run, async (change) => {
    const tries = run.tries + 1;
    if (!wave || dropped.length > 0) {
      await auditRun(
        change,
        run,
        'put-off',
        `${listNames(dropped.map(({ host }) => host))} cannot be emptied now, and will wait`,
      );
      return {
        tries,
        turns: withTurns(
          run,
          dropped.map((turn) => inPhase(turn, 'returning', now, { fate: 'waiting' })),
        ),
      };
    }
    if (wave.steps.length > 0) return { tries, steps: wave.steps };
    return { tries, turns: withTurns(run, await stopVms(change, run, turns)) };
  });
}

/** Last of all, so that they are off for as short a time as may be. */
async function stopVms(change: ClusterChange, run: StoredRun, turns: Turn[]): Promise<Turn[]> {
  const changed: Turn[] = [];
  for (const turn of turns) {
    const vms = vmsToStop(change.state.host(turn.host), new Set(run.terms.stopVmIds));
    for (const vm of vms)
      await beginOperation(change, { kind: 'stop', vm, plan: { maintenanceId: run.id } });
    changed.push({
      ...turn,
      stoppedVmIds: [...new Set([...turn.stoppedVmIds, ...vms.map(({ id }) => id)])],
    });
  }
  return changed;
}
