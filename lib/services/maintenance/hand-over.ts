import { createHash, randomBytes } from 'node:crypto';
import { postEvent } from '@/lib/drivers/http/webhook';
import { HOUR_MS, MINUTE_MS } from '@/lib/model/dates';
import { vmsToLeave, vmsToStop } from '@/lib/planner/rolling/terms';
import { inPhase, type Turn } from '@/lib/planner/rolling/turn';
import { runtime } from '@/lib/platform/runtime';
import { checkAlertsSoon } from '../alerts/wake';
import { wordsOf } from '../connections/cloud-of';
import { openWebhook } from '../notifications/webhook';
import { isConnected, requireActions } from '../operations/driver-of';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import type { LoadedCluster } from '../store/read-cluster';
import { auditRun, operatorOf, pausing, type RunInCluster } from './pass';
import { readRun, type StoredRun, saveRun, turnsIn, withTurns } from './stored';

const TOKEN_HOURS = 24;
export const CALLBACK_PATH = '/api/maintenance/callback';

export function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function tokenExpiry({ since }: Turn): Date {
  return new Date(Date.parse(since) + TOKEN_HOURS * HOUR_MS);
}

export function dueFrom({ terms }: StoredRun, now: Date): string {
  return new Date(now.getTime() + terms.patienceMinutes * MINUTE_MS).toISOString();
}

/**
 * For hosts that a fresh read has shown to be ready. Each is on record as handed over before its
 * webhook is called, so that after a crash none is called twice.
 */
export async function handOver({ run, cluster }: RunInCluster, turns: Turn[]): Promise<boolean> {
  const webhook = run.sealedWebhook === null ? null : openWebhook(run.id, run.sealedWebhook);
  for (const { host } of turns) {
    const token = `${run.id}.${randomBytes(32).toString('base64url')}`;
    const turn = await withRun(run, (change, current) =>
      record(change, current, host, webhook && token),
    );
    if (!turn) break;
    if (!webhook) continue;

    const error = await postEvent(webhook, eventOf(cluster, run, turn, token)).then(
      () => null,
      wordsOf,
    );
    await withRun(run, (change, current) => recordDelivery(change, current, turn, error));
  }
  return true;
}

function withRun<T>(
  run: StoredRun,
  work: (change: ClusterChange, current: StoredRun) => Promise<T>,
): Promise<T> {
  return changeCluster(operatorOf(run), 'operate', { id: run.clusterId }, async (change) =>
    work(change, await readRun(change.tx, run.clusterId, run.id)),
  );
}

/** Null if the run or the host has changed since the read. */
async function record(
  change: ClusterChange,
  run: StoredRun,
  name: string,
  token: string | null,
): Promise<Turn | null> {
  requireActions(change);
  const turn = turnsIn(run, 'emptying').find(({ host }) => host === name);
  const host = change.state.findHost(name);
  const agreed = new Set(run.terms.stopVmIds);
  const isReady =
    host &&
    host.spec.status !== 'enabled' &&
    vmsToLeave(host, agreed).length + vmsToStop(host, agreed).length === 0;
  if (run.state !== 'running' || !turn || !isReady) {
    await saveRun(change.tx, run, {});
    return null;
  }
  const now = new Date();
  const handed = inPhase(turn, 'handed-over', now, {
    dueAt: dueFrom(run, now),
    delivery: token ? 'sending' : undefined,
    tokenHash: token ? hashOf(token) : undefined,
    note: undefined,
  });
  await saveRun(change.tx, run, { turns: withTurns(run, [handed]), tries: 0 });
  await auditRun(change, run, 'hand-over', `${name} was handed over`);
  await checkAlertsSoon(change.tx, run.clusterId);
  return handed;
}

async function recordDelivery(
  change: ClusterChange,
  run: StoredRun,
  { host, tokenHash }: Turn,
  error: string | null,
): Promise<void> {
  // A quick receiver has called back by now.
  const turn = run.turns.find((each) => each.tokenHash === tokenHash);
  if (!turn) return;
  const turns = withTurns(run, [{ ...turn, delivery: error === null ? 'accepted' : 'failed' }]);
  const paused =
    error === null
      ? {}
      : await pausing(change, run, `The webhook did not accept ${host}. ${error}`);
  await saveRun(change.tx, run, { turns, ...paused });
}

/** A receiver must not reboot the real host that a simulated one is named after. */
function eventOf(cluster: LoadedCluster, run: StoredRun, turn: Turn, token: string): object {
  return {
    event: isConnected(cluster) ? 'host.hand-over' : 'host.hand-over.simulated',
    sentAt: turn.since,
    cluster: cluster.row.name,
    run: run.id,
    reason: run.terms.reason,
    wave: turn.wave,
    host: turn.host,
    callback: {
      url: runtime().settings.url + CALLBACK_PATH,
      token,
      expiresAt: tokenExpiry(turn).toISOString(),
    },
  };
}
