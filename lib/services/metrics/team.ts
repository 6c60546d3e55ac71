import { ALERT_KINDS } from '@/lib/model/alert';
import { PHASES } from '@/lib/planner/rolling/turn';
import { runtime } from '@/lib/platform/runtime';
import { liveIn } from '../approvals/stored';
import { ACTIVE, findRuns, turnsIn, waitingHosts } from '../maintenance/stored';
import type { Families, Names } from './families';

export async function recordMaintenance({ gauge }: Families, names: Names): Promise<void> {
  const runs = gauge(
    'maintenance_runs',
    ['cluster', 'state'],
    'Runs that have begun and not ended.',
  );
  const hosts = gauge('maintenance_hosts', ['cluster', 'phase'], "That run's hosts, by phase.");
  const active = await findRuns(runtime().db, ACTIVE);
  for (const [id, cluster] of names) {
    const run = active.find(({ clusterId }) => clusterId === id);
    for (const state of ['running', 'paused', 'cancelled'])
      runs({ cluster, state }, Number(run?.state === state));
    hosts({ cluster, phase: 'waiting' }, run ? waitingHosts(run).length : 0);
    for (const phase of PHASES) hosts({ cluster, phase }, run ? turnsIn(run, phase).length : 0);
  }
}

export async function recordAlerts({ gauge }: Families, names: Names): Promise<void> {
  const { db } = runtime();
  const alerts = gauge('alerts', ['cluster', 'kind'], 'Open alerts.');
  const approvals = gauge(
    'approvals_waiting',
    ['cluster'],
    'Requests that wait for a second person.',
  );
  const deliveries = gauge('alert_deliveries', ['state'], 'Messages that have not arrived.');
  const open = await db.alert.groupBy({
    by: ['clusterId', 'kind'],
    where: { endedAt: null },
    _count: true,
  });
  const waiting = await db.approval.groupBy({
    by: ['clusterId'],
    where: liveIn('waiting'),
    _count: true,
  });
  for (const [id, cluster] of names) {
    for (const kind of ALERT_KINDS) {
      const tally = open.find((each) => each.clusterId === id && each.kind === kind);
      alerts({ cluster, kind }, tally?._count ?? 0);
    }
    approvals({ cluster }, waiting.find(({ clusterId }) => clusterId === id)?._count ?? 0);
  }
  for (const state of ['pending', 'failed'] as const)
    deliveries({ state }, await db.delivery.count({ where: { state } }));
}
