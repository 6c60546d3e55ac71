import { nameOf } from '@/lib/model/collections';
import { conflict } from '@/lib/model/errors';
import { isOut } from '@/lib/model/host';
import { whyNot } from '@/lib/model/operation';
import { ORPHANED } from '@/lib/model/stand-in';
import type { Placement, Vm } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import { inPhase, isAway, isOpen, type Turn } from '@/lib/planner/rolling/turn';
import { requestFor } from '@/lib/scheduler/request';
import { placeOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { beginOperation } from '../operations/begin';
import { driverOf, isConnected } from '../operations/driver-of';
import { setHostStatus } from '../operations/host-status';
import type { ClusterChange } from '../store/cluster-change';
import { retryRead } from '../sync/fresh-read';
import { whyNotAdmittedToday } from '../vms/draft';
import {
  auditRun,
  isBusyOn,
  lookAgainIn,
  operatorOf,
  pausing,
  type RunInCluster,
  update,
} from './pass';
import { type StoredRun, turnsIn, withTurns } from './stored';
import { describeFoundOccupied, describeOccupied, HOST_GONE } from './words';

/** Half of the time between two of Nova's heartbeats. */
const LOOK_AGAIN_MS = 5000;

/** Follows the hosts that are out. It goes on in a run that is paused or cancelled. */
export async function bringBack(seen: RunInCluster): Promise<boolean> {
  const { run, now } = seen;
  if (await noticeChanges(seen)) return true;
  for (const turn of turnsIn(run, 'checking')) {
    if ((await isReadSince(seen, turn)) && (await isHealthy(seen, turn)))
      return update(run, async () => ({
        turns: withTurns(run, [inPhase(turn, 'returning', now)]),
      }));
    await lookAgainIn(run, LOOK_AGAIN_MS);
  }
  for (const turn of turnsIn(run, 'returning')) if (await returnToService(seen, turn)) return true;

  const overdue = run.turns.filter(
    (turn) => isOpen(turn) && turn.dueAt && new Date(turn.dueAt) <= now,
  );
  if (overdue.length === 0) return false;
  const hosts = listNames(overdue.map(({ host }) => host));
  const why = `${hosts} did not come back in ${count(run.terms.patienceMinutes, 'minute')}. No other host is begun until someone resumes the run, after waiting or skipping.`;
  return update(run, async (change) => ({
    ...(await pausing(change, run, why)),
    turns: withTurns(
      run,
      overdue.map((turn) => ({ ...turn, dueAt: undefined })),
    ),
  }));
}

export function runningOn(state: ClusterState, host: string, exceptIds: string[] = []): string[] {
  const ids = state.findHost(host)?.vmIds.filter((id) => !exceptIds.includes(id)) ?? [];
  const vms = ids.map((id) => state.vm(id));
  return vms.filter((vm) => vm.state === 'running' && vm.cloudState !== ORPHANED).map(nameOf);
}

/** A host that is in other hands may leave the cluster, or get a VM behind Headroom's back. */
async function noticeChanges({ run, cluster: { state }, now }: RunInCluster): Promise<boolean> {
  for (const turn of run.turns.filter(isAway)) {
    if (!state.findHost(turn.host)) {
      const skipped = inPhase(turn, 'skipped', now, { note: HOST_GONE, dueAt: undefined });
      return update(run, async () => ({ turns: withTurns(run, [skipped]) }));
    }
    if (turn.wasOccupied) continue;
    const isBack = turn.phase === 'checking';
    // A host that has booted may start the VMs that were stopped for its turn.
    const running = runningOn(state, turn.host, isBack ? turn.stoppedVmIds : []);
    if (running.length === 0) continue;
    const why = (isBack ? describeFoundOccupied : describeOccupied)(turn.host, running);
    return update(run, async (change) => ({
      ...(await pausing(change, run, why)),
      turns: withTurns(run, [{ ...turn, wasOccupied: true, ...(isBack && { note: why }) }]),
    }));
  }
  return false;
}

/** A VM may have come to the host while it was worked on, and only a later read shows that. */
async function isReadSince({ run, readAt }: RunInCluster, { since }: Turn): Promise<boolean> {
  if (readAt === null || readAt >= new Date(since)) return true;
  await retryRead(run.clusterId, new Date(since));
  return false;
}

/** Whoever says that a host is done, only the cloud can say that it works. */
async function isHealthy({ cluster }: RunInCluster, { host, since }: Turn): Promise<boolean> {
  if (!isConnected(cluster)) return !isOut(cluster.state.findHost(host)?.spec.status ?? 'down');
  const driver = await driverOf(cluster);
  return driver.answersSince(host, new Date(since)).catch(() => false);
}

async function returnToService(seen: RunInCluster, turn: Turn): Promise<boolean> {
  const { run, cluster } = seen;
  const awaitsResume = turn.restartFailed && run.state === 'paused';
  if (awaitsResume && stillOff(cluster.state, turn).length > 0) return false;
  const status = cluster.state.findHost(turn.host)?.spec.status;
  if (turn.reopens && status === 'maintenance') {
    const reached = await setHostStatus(
      operatorOf(run),
      { id: run.clusterId },
      turn.host,
      'enabled',
    );
    if (reached === 'maintenance') throw conflict(`The cloud keeps ${turn.host} in maintenance.`);
    return true;
  }
  // oVirt takes a while to activate a host. One that never had its turn is not waited for.
  if (status && isOut(status) && !turn.fate) {
    if (!isConnected(cluster)) return false;
    const waitMs = await retryRead(run.clusterId, new Date(turn.since));
    return waitMs > 0 && lookAgainIn(run, waitMs);
  }
  if (turn.stoppedVmIds.length > 0 && (await isBusyOn(run, [turn.host]))) return false;
  return update(run, (change) => restartOrEnd(change, run, turn));
}

function stillOff(state: ClusterState, { stoppedVmIds }: Turn): Vm[] {
  return stoppedVmIds
    .flatMap((id) => state.vms.get(id) ?? [])
    .filter((vm) => vm.state === 'stopped');
}

/** Each VM that the run has stopped gets one start, and a second only when a person says so. */
async function restartOrEnd(
  change: ClusterChange,
  run: StoredRun,
  turn: Turn,
): Promise<Partial<StoredRun>> {
  const { tx, state } = change;
  const mark = { maintenanceId: run.id };
  const off = stillOff(state, turn);
  const starts = await tx.operation.findMany({
    where: {
      ...mark,
      kind: 'start',
      createdAt: { gte: turn.since },
      vmId: { in: turn.stoppedVmIds },
    },
  });
  for (const vm of off.filter(({ id }) => !starts.some(({ vmId }) => vmId === id))) {
    const target = roomToStart(state, vm, turn.host);
    if (!target) continue;
    await beginOperation(change, { kind: 'start', vm, target, plan: mark });
    return {};
  }

  const isClosed = turn.reopens && state.findHost(turn.host)?.spec.status === 'disabled';
  const trouble = [
    off.length > 0 && `${listNames(off.map(nameOf))} could not be started again.`,
    isClosed && `Someone else has disabled ${turn.host}, so it stays out of service.`,
  ]
    .filter(Boolean)
    .join(' ');
  if (off.length > 0 && !isClosed && !turn.restartFailed && run.state !== 'cancelled') {
    // Its phase begins anew, so the starts so far no longer count.
    const held = inPhase(turn, 'returning', new Date(), {
      restartFailed: true,
      stoppedVmIds: off.map(({ id }) => id),
      reopens: false,
      dueAt: undefined,
    });
    const paused = await pausing(change, run, `${trouble} Resume tries once more.`);
    return { ...paused, turns: withTurns(run, [held]) };
  }
  const note = trouble || turn.note;
  const paused = trouble ? await pausing(change, run, trouble) : {};
  if (turn.fate === 'waiting')
    return { ...paused, turns: run.turns.filter((each) => each !== turn) };
  if (!turn.fate) await auditRun(change, run, 'return', `${turn.host} is back`);
  return {
    ...paused,
    turns: withTurns(run, [
      inPhase(turn, turn.fate ?? 'done', new Date(), { stoppedVmIds: [], dueAt: undefined, note }),
    ]),
  };
}

/** Null for a VM that cannot be started. On oVirt a stopped VM has no host, and goes back to the one that it had. */
function roomToStart(state: ClusterState, vm: Vm, name: string): Placement | null {
  if (whyNot('start', vm, state.statusOf(vm), null) ?? whyNotAdmittedToday(state, vm)) return null;
  const host = state.findHost(name);
  return state.heldPlacement(vm) ?? (host ? placeOn(state, requestFor(state, vm), host) : null);
}
