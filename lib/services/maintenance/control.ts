import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { conflict, invalid, notFound, parseInput } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import type { Actor } from '@/lib/model/user';
import { count, listNames } from '@/lib/model/words';
import { runRequestSchema, selectHosts } from '@/lib/planner/rolling/request';
import { type RunAction, whyNotInRun } from '@/lib/planner/rolling/run-state';
import { inPhase, isOpen, skippedEarly, type Turn } from '@/lib/planner/rolling/turn';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise } from '../access';
import { checkAlertsSoon } from '../alerts/wake';
import { requireApproved } from '../approvals/bounded';
import { withdrawApprovals } from '../approvals/stored';
import { sealWebhook } from '../notifications/webhook';
import { requestCancel } from '../operations/cancel';
import { requireActions } from '../operations/driver-of';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { queueSync } from '../sync/request';
import { subjectOfRun, undertakingOf } from './approval';
import { dueFrom } from './hand-over';
import { auditRun } from './pass';
import {
  findActiveRun,
  readRun,
  type StoredRun,
  saveRun,
  turnsIn,
  wakeRuns,
  withTurns,
} from './stored';

/** Stores a run and has it planned for review. Nothing is sent until it is started. */
export function createRun(actor: Actor, cluster: string, input: unknown): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { tx, row, state } = change;
    const { webhook, aggregate, zone, trait, ...asked } = parseInput(runRequestSchema, input);
    // It makes the server call an address.
    if (webhook) authorise(actor, 'configure');
    const terms = {
      ...asked,
      hosts: selectHosts(state, { hosts: asked.hosts, aggregate, zone, trait }),
    };
    for (const vmId of [...terms.coldVmIds, ...terms.stopVmIds]) state.vm(vmId);
    refuseBoth(state, terms.coldVmIds, terms.stopVmIds, 'stopVmIds');
    const id = randomUUID();
    await tx.maintenanceRun.create({
      data: {
        id,
        clusterId: row.id,
        terms,
        progress: {},
        requestedBy: actor.email,
        sealedWebhook: webhook && sealWebhook(id, webhook),
        webhookOrigin: webhook && new URL(webhook.url).origin,
      },
    });
    await change.audit(
      'maintenance.create',
      `${terms.reason}: ${count(terms.hosts.length, 'host')}, up to ${terms.maxHostsOut} at a time`,
    );
    await wakeRuns(tx, row.id);
    return id;
  });
}

function refuseBoth(state: ClusterState, cold: string[], stop: string[], field: string): void {
  const both = cold.find((vmId) => stop.includes(vmId));
  if (both) throw invalid(`${state.vm(both).name} cannot both move cold and stay.`, field);
}

type Edit = (change: ClusterChange, run: StoredRun, now: Date) => Promise<Partial<StoredRun>>;

function changeRun(
  actor: Actor,
  cluster: string,
  id: string,
  action: RunAction | null,
  edit: Edit,
): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { tx, row } = change;
    const run = await readRun(tx, row.id, id);
    const reason = action && whyNotInRun(action, run.state);
    if (reason) throw conflict(reason);
    await saveRun(tx, run, await edit(change, run, new Date()));
    await checkAlertsSoon(tx, row.id);
    await wakeRuns(tx, row.id);
  });
}

/** Start, or Resume. A host that is overdue gets its time anew, and what has failed is tried again. */
export function startRun(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeRun(actor, cluster, id, 'start', async (change, run, now) => {
    requireActions(change);
    if (run.state === 'ready' && (run.isOutlineDue || !run.outline))
      throw conflict('The run has no plan to review yet.');
    if (run.state === 'ready' && run.outline?.waves.length === 0)
      throw conflict('The run has no host that can be emptied.');
    const other = await findActiveRun(change.tx, run.clusterId);
    if (other && other.id !== id)
      throw conflict(
        `The run "${other.terms.reason}" has to end first, with each of its hosts done or skipped.`,
      );
    await requireApproved(change, undertakingOf(change.state, run));
    await auditRun(change, run, 'start', run.state === 'ready' ? 'Started' : 'Resumed');
    const away = run.turns.filter(
      (turn) => isOpen(turn) && turn.phase !== 'emptying' && !turn.fate,
    );
    return {
      state: 'running',
      note: null,
      runBy: actor.email,
      startedAt: run.startedAt ?? now,
      turns: withTurns(
        run,
        away.map((turn) => ({ ...turn, dueAt: dueFrom(run, now) })),
      ),
      steps: [],
      tries: 0,
      retriedAt: now.toISOString(),
    };
  });
}

/** Sends no more moves, and hands over no more hosts. Those that are out still come back. */
export function pauseRun(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeRun(actor, cluster, id, 'pause', async (change, run) => {
    await auditRun(change, run, 'pause', 'Paused');
    return { state: 'paused', note: `${actor.email} paused it.` };
  });
}

/** The hosts that are being emptied return to service. Those that were handed over do so once they are done. */
export function cancelRun(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeRun(actor, cluster, id, 'cancel', async (change, run, now) => {
    const moves = await change.tx.operation.findMany({
      where: { maintenanceId: id, kind: 'migrate', finishedAt: null },
    });
    for (const move of moves) await requestCancel(change, move);
    await auditRun(change, run, 'cancel', 'Cancelled');
    const waiting = { subject: subjectOfRun(run), state: 'waiting' } as const;
    await withdrawApprovals(change.tx, actor, change.row.id, waiting);
    const returning = turnsIn(run, 'emptying').map((turn) =>
      inPhase(turn, 'returning', now, { fate: 'waiting' }),
    );
    return {
      state: 'cancelled',
      note: `${actor.email} cancelled it.`,
      turns: withTurns(run, returning),
      steps: [],
      isOutlineDue: false,
    };
  });
}

export function discardRun(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const run = await readRun(change.tx, change.row.id, id);
    if (run.state !== 'ready' && !run.endedAt)
      throw conflict(
        'The run has not ended. Cancel it, and mark each host that is out as done or skip it.',
      );
    await change.tx.maintenanceRun.delete({ where: { id }, select: { id: true } });
    await withdrawApprovals(change.tx, actor, change.row.id, { subject: subjectOfRun(run) });
    await auditRun(change, run, 'discard', 'Discarded');
  });
}

export const amendmentSchema = z.strictObject({
  cold: z.array(labelSchema).default([]).describe('The ids of VMs that may move cold.'),
  stop: z
    .array(labelSchema)
    .default([])
    .describe("The ids of VMs that stay, stopped for their host's turn."),
  withdraw: z
    .array(labelSchema)
    .default([])
    .describe('The ids of VMs for which neither holds any more.'),
  failureReserve: z.boolean().optional(),
});

/** Changes what is agreed to, and plans the rest again. */
export function amendRun(actor: Actor, cluster: string, id: string, input: unknown): Promise<void> {
  return changeRun(actor, cluster, id, 'amend', async (change, run, now) => {
    const {
      cold,
      stop,
      withdraw,
      failureReserve = run.terms.failureReserve,
    } = parseInput(amendmentSchema, input);
    refuseBoth(change.state, cold, stop, 'stop');
    const namesOf = (ids: string[]) =>
      listNames(
        ids.map((vmId) => change.state.vm(vmId).name),
        Infinity,
      );
    const changes = [
      cold.length > 0 && `${namesOf(cold)} may move cold`,
      stop.length > 0 && `${namesOf(stop)} may be stopped`,
      withdraw.length > 0 && `consent withdrawn for ${count(withdraw.length, 'VM')}`,
      failureReserve !== run.terms.failureReserve &&
        `${failureReserve ? 'room' : 'no room'} is kept for a host failure`,
    ].filter(Boolean);
    if (changes.length > 0) await auditRun(change, run, 'amend', changes.join('; '));

    const named = new Set([...cold, ...stop, ...withdraw]);
    const others = (ids: string[]) => ids.filter((vmId) => !named.has(vmId));
    const { coldVmIds, stopVmIds } = run.terms;
    const terms = {
      ...run.terms,
      failureReserve,
      coldVmIds: [...others(coldVmIds), ...cold],
      stopVmIds: [...others(stopVmIds), ...stop],
    };
    return { terms, isOutlineDue: true, steps: [], retriedAt: now.toISOString() };
  });
}

function turnOf(run: StoredRun, host: string): Turn | undefined {
  if (!run.terms.hosts.includes(host)) throw notFound(`Host ${host} of the run`);
  return run.turns.find((turn) => turn.host === host);
}

/** The run goes on without the host. One that has been handed over stays in maintenance. */
export function skipHost(actor: Actor, cluster: string, id: string, host: string): Promise<void> {
  return changeRun(actor, cluster, id, null, async (change, run, now) => {
    const turn = turnOf(run, host);
    if (run.endedAt || (turn && !isOpen(turn))) throw conflict(`The turn of ${host} is over.`);
    await auditRun(change, run, 'skip', `${host} was skipped`);
    const note = `${actor.email} skipped it.`;
    const skipped = turn ? cutShort(change.state, turn, now, note) : skippedEarly(host, now, note);
    return {
      turns: withTurns(run, [skipped]),
      steps: [],
      isOutlineDue: run.state === 'ready' || run.state === 'paused',
    };
  });
}

/** Takes back a skip before the run begins. Whoever approved the run saw it without this host. */
export function includeHost(
  actor: Actor,
  cluster: string,
  id: string,
  host: string,
): Promise<void> {
  return changeRun(actor, cluster, id, null, async (change, run) => {
    const turn = turnOf(run, host);
    if (run.state !== 'ready') throw conflict(`The run has begun, so ${host} cannot rejoin it.`);
    if (!turn) throw conflict(`${host} has not been skipped.`);
    await withdrawApprovals(change.tx, actor, change.row.id, { subject: subjectOfRun(run) });
    await auditRun(change, run, 'include', `${host} is included again`);
    return { turns: run.turns.filter((each) => each !== turn), isOutlineDue: true };
  });
}

function cutShort(state: ClusterState, turn: Turn, now: Date, note: string): Turn {
  if (turn.phase === 'emptying') return inPhase(turn, 'returning', now, { fate: 'skipped', note });
  const off = turn.stoppedVmIds.flatMap((id) => state.vms.get(id)?.name ?? []);
  const closed = turn.restartFailed ? '' : ' The run does not return it to service.';
  const stopped = off.length > 0 ? ` The run does not start ${listNames(off)} again.` : '';
  return inPhase(turn, 'skipped', now, { note: note + closed + stopped, dueAt: undefined });
}

function handedOver(run: StoredRun, host: string): Turn {
  const turn = turnOf(run, host);
  if (turn?.phase !== 'handed-over') throw conflict(`${host} is not waiting to be marked as done.`);
  return turn;
}

/** The host returns to service once the cloud has heard from it. */
export function markDone(actor: Actor, cluster: string, id: string, host: string): Promise<void> {
  return changeRun(actor, cluster, id, null, (change, run) =>
    markingDone(change, run, handedOver(run, host), actor.email),
  );
}

export async function markingDone(
  change: ClusterChange,
  run: StoredRun,
  turn: Turn,
  doneBy: string,
): Promise<Partial<StoredRun>> {
  await auditRun(change, run, 'mark-done', `${turn.host} was marked as done`);
  await queueSync(change.tx, run.clusterId, 'changes');
  return {
    turns: withTurns(run, [inPhase(turn, 'checking', new Date(), { doneBy, note: undefined })]),
  };
}

/** For a webhook that failed or never arrived. The host is checked anew, and the earlier token no longer works. */
export function handOverAgain(
  actor: Actor,
  cluster: string,
  id: string,
  host: string,
): Promise<void> {
  return changeRun(actor, cluster, id, 'amend', async (change, run, now) => {
    const turn = inPhase(handedOver(run, host), 'emptying', now, {
      dueAt: undefined,
      delivery: undefined,
    });
    await auditRun(change, run, 'hand-over-again', `${host} is to be handed over again`);
    return { turns: withTurns(run, [turn]) };
  });
}
