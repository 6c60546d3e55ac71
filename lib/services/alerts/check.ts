import { randomUUID } from 'node:crypto';
import { ALERT_KINDS, type AlertKind, type AlertMessage, type Condition } from '@/lib/model/alert';
import { itemAt, pick } from '@/lib/model/collections';
import { inCluster } from '@/lib/model/paths';
import { formatNumber } from '@/lib/model/words';
import type { Transaction } from '@/lib/platform/database/client';
import type { Alert } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';

import { isConnected } from '../operations/driver-of';
import { readCluster } from '../store/read-cluster';
import type { ClusterRow } from '../store/rows';
import { OFFERED_CLUSTERS } from '../what-if/copies';
import { downHosts, fewSlots, runningOut, seriousFindings } from './capacity-conditions';
import { announce, wakeDeliveries } from './deliver';
import { rulesOf } from './rules';
import { checkAlertsSoon } from './wake';
import type { Watch } from './watch';
import { failedPlans, failingSync, waitingWork } from './work-conditions';

const WATCHES: Record<AlertKind, Watch> = {
  'host-down': downHosts,
  'serious-finding': seriousFindings,
  'few-slots': fewSlots,
  'running-out': runningOut,
  'sync-failing': failingSync,
  'plan-failed': failedPlans,
  waiting: waitingWork,
};

/** Runs every minute. */
export async function scheduleAlerts(): Promise<void> {
  const { db } = runtime();
  for (const { id } of await db.cluster.findMany({ where: OFFERED_CLUSTERS, select: { id: true } }))
    await checkAlertsSoon(db, id);
  await wakeDeliveries();
}

/** Begins the alerts whose condition holds, and ends the others. A what-if copy harms nobody, and has none. */
export async function checkAlerts(clusterId: string): Promise<void> {
  const { db, log } = runtime();
  if ((await db.cluster.count({ where: { id: clusterId, ...OFFERED_CLUSTERS } })) === 0) return;

  const alerts = await db.alert.findMany({ where: { clusterId, endedAt: null } });
  for (const kind of ALERT_KINDS) {
    const cluster = await readCluster({ id: clusterId });
    const rules = rulesOf(cluster.row);
    const open = alerts.filter((alert) => alert.kind === kind);
    try {
      const found = rules.off.includes(kind) ? [] : await WATCHES[kind](cluster, { rules, open });
      await record(cluster.row, kind, open, found);
    } catch (error) {
      log.error(error, `The alerts of the kind ${kind} were not checked`);
    }
  }
}

/** An alert and its messages are written together, so neither is lost or told twice. */
async function record(
  cluster: ClusterRow,
  kind: AlertKind,
  open: Alert[],
  found: Condition[],
): Promise<void> {
  const begun = without(found, open);
  const over = without(open, found);
  if (begun.length + over.length === 0) return;
  const now = new Date();
  await runtime().db.$transaction(async (tx) => {
    const ended = await tx.alert.updateManyAndReturn({
      where: { id: { in: over.map(({ id }) => id) }, endedAt: null },
      data: { endedAt: now },
    });
    const began = await tx.alert.createManyAndReturn({
      data: begun.map((condition) => ({ ...condition, clusterId: cluster.id, kind, beganAt: now })),
      skipDuplicates: true,
    });
    await tell(tx, cluster, kind, ended);
    await tell(tx, cluster, kind, began);
  });
}

function without<Item extends Condition>(items: Item[], others: Condition[]): Item[] {
  const subjects = new Set(others.map(({ subject }) => subject));
  return items.filter(({ subject }) => !subjects.has(subject));
}

const SEVERAL: Record<AlertKind, string> = {
  'host-down': 'hosts are down',
  'serious-finding': 'serious findings',
  'few-slots': 'flavors have few slots',
  'running-out': 'pools run out soon',
  'sync-failing': 'syncs are failing',
  'plan-failed': 'plans have failed',
  waiting: 'things wait for someone',
};

/** One message for all, since a cut link takes a whole rack down at once. */
async function tell(
  tx: Transaction,
  cluster: ClusterRow,
  kind: AlertKind,
  alerts: Alert[],
): Promise<void> {
  if (alerts.length === 0) return;
  const { url } = runtime().settings;
  const first = itemAt(alerts, 0);
  const isEnd = first.endedAt !== null;
  const switchedOff = rulesOf(cluster).off.includes(kind);
  const ending = switchedOff ? 'No longer watched on ' : 'Ended on ';
  const what =
    alerts.length === 1 ? first.title : `${formatNumber(alerts.length)} ${SEVERAL[kind]}`;
  const href = alerts.length === 1 ? inCluster(cluster.name, first.path) : '/alerts';
  const message: AlertMessage = {
    id: randomUUID(),
    event: isEnd ? 'alert.ended' : 'alert.began',
    kind,
    cluster: cluster.name,
    simulated: !isConnected({ row: cluster }),
    switchedOff,
    title: `${isEnd ? ending : ''}${cluster.name}: ${what}`,
    url: url + href,
    alerts: alerts.map((alert) => ({
      ...pick(alert, ['id', 'subject', 'title', 'text']),
      url: url + inCluster(cluster.name, alert.path),
      beganAt: alert.beganAt.toISOString(),
      endedAt: alert.endedAt?.toISOString() ?? null,
    })),
  };
  await announce(tx, message, href);
}
