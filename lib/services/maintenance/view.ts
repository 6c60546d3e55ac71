import { nameOf, pick } from '@/lib/model/collections';
import type { OperationView } from '@/lib/model/operation';
import type { Actor } from '@/lib/model/user';
import type { Outline } from '@/lib/planner/rolling/outline';
import type { RunTerms } from '@/lib/planner/rolling/request';
import { type TimedWave, timelineOf } from '@/lib/planner/rolling/timeline';
import type { Turn } from '@/lib/planner/rolling/turn';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { findOperations } from '../operations/list';
import { isUnchangedSince, viewCluster, viewClusterId } from '../store/read-cluster';
import { runningOn } from './bring-back';
import { findRunKeeping, findRuns, readRun, type StoredRun, turnsIn, waitingHosts } from './stored';
import { describeKeeping, describeOccupied, describeRun } from './words';

export interface TurnView
  extends Pick<Turn, 'host' | 'phase' | 'wave' | 'delivery' | 'doneBy' | 'note' | 'restartFailed'> {
  since: Date;
  /** How many VMs hold room on it. */
  vms: number;
  stoppedVms: string[];
}

export interface RunSummary
  extends Pick<
    StoredRun,
    'id' | 'state' | 'note' | 'requestedBy' | 'createdAt' | 'startedAt' | 'endedAt'
  > {
  reason: string;
  answer: string;
  isPlanning: boolean;
  /** Every host of it is done, with nothing left for a person to see to. */
  isWhole: boolean;
}

export interface RunView extends RunSummary, Pick<Outline, 'leftOut' | 'blockers'> {
  terms: RunTerms;
  webhookOrigin: string | null;
  waves: TimedWave[];
  /** It has not begun, and the cluster has changed since its waves were planned. */
  isOutdated: boolean;
  turns: TurnView[];
  /** The VMs that may move cold, or be stopped. */
  agreed: { vmId: string; vmName: string; to: 'cold' | 'stop' }[];
  movesDone: number;
  /** Why the read of the cloud that it waits for has failed. */
  readError: string | null;
}

const MOST_LISTED = 200;

function wavesOf(run: StoredRun, now: Date): TimedWave[] {
  const hasFuture = run.state !== 'done' && run.state !== 'cancelled';
  return timelineOf(run, (hasFuture && run.outline?.waves) || [], now);
}

function summarise(run: StoredRun, waves: TimedWave[], now: Date): RunSummary {
  return {
    ...pick(run, ['id', 'state', 'note', 'requestedBy', 'createdAt', 'startedAt', 'endedAt']),
    reason: run.terms.reason,
    answer: describeRun(run, waves, now),
    isPlanning: run.isOutlineDue,
    isWhole: turnsIn(run, 'done').filter(({ note }) => !note).length === run.terms.hosts.length,
  };
}

function noteOn(state: ClusterState, { host, phase, note }: Turn): string | undefined {
  const running = phase === 'handed-over' ? runningOn(state, host) : [];
  return running.length > 0 ? describeOccupied(host, running) : note;
}

/** Newest first. */
export async function listRuns(actor: Actor, cluster: string): Promise<RunSummary[]> {
  const runs = await findRuns(
    runtime().db,
    { clusterId: await viewClusterId(actor, cluster) },
    MOST_LISTED,
  );
  const now = new Date();
  return runs.map((run) => summarise(run, wavesOf(run, now), now));
}

export async function viewRun(actor: Actor, cluster: string, id: string): Promise<RunView> {
  const { db } = runtime();
  const { row, state } = await viewCluster(actor, cluster);
  const run = await readRun(db, row.id, id);
  const now = new Date();
  const waves = wavesOf(run, now);
  const waiting = new Set(run.state === 'cancelled' ? [] : waitingHosts(run));
  const { leftOut = [], blockers = [], revision } = run.outline ?? {};
  const isInReview = run.state === 'ready' && !run.isOutlineDue && revision !== undefined;
  const vmsOf = (ids: string[]) => ids.flatMap((vmId) => state.vms.get(vmId) ?? []);
  const agreedTo = (to: 'cold' | 'stop', ids: string[]) =>
    vmsOf(ids).map(({ id: vmId, name }) => ({ vmId, vmName: name, to }));
  const connection =
    run.readAfter === null
      ? null
      : await db.connection.findUnique({ where: { clusterId: row.id }, select: { error: true } });

  return {
    ...summarise(run, waves, now),
    ...pick(run, ['terms', 'webhookOrigin']),
    waves,
    isOutdated: isInReview && !(await isUnchangedSince(db, row, revision)),
    turns: run.turns.map((turn) => ({
      ...pick(turn, ['host', 'phase', 'wave', 'delivery', 'doneBy', 'restartFailed']),
      note: noteOn(state, turn),
      since: new Date(turn.since),
      vms: state.findHost(turn.host)?.vmIds.length ?? 0,
      stoppedVms: vmsOf(turn.stoppedVmIds).map(nameOf),
    })),
    leftOut: leftOut.filter(({ host }) => waiting.has(host)),
    blockers: blockers.filter(({ host }) => waiting.has(host)),
    agreed: [...agreedTo('cold', run.terms.coldVmIds), ...agreedTo('stop', run.terms.stopVmIds)],
    movesDone: await db.operation.count({
      where: { maintenanceId: id, kind: 'migrate', state: 'succeeded' },
    }),
    readError: connection?.error ?? null,
  };
}

/** Its operations that are under way, and then those that have failed last. */
export async function listRunOperations(
  actor: Actor,
  cluster: string,
  id: string,
): Promise<OperationView[]> {
  const where = { clusterId: await viewClusterId(actor, cluster), maintenanceId: id };
  return [
    ...(await findOperations({ ...where, finishedAt: null })),
    ...(await findOperations({ ...where, state: 'failed' }, { take: 10 })),
  ];
}

/** The run that keeps a host out of service, if one does. */
export async function viewRunKeeping(
  actor: Actor,
  cluster: string,
  host: string,
): Promise<{ id: string; why: string } | null> {
  const run = await findRunKeeping(runtime().db, await viewClusterId(actor, cluster), host);
  return run ? { id: run.id, why: describeKeeping(host, run.terms.reason) } : null;
}
