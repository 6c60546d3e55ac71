import { Registry } from 'prom-client';
import { isHeadroomError } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { OperationKind } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { viewCapacity } from '../queries/capacity';
import { glanceAtFindings } from '../queries/findings';
import { readCluster } from '../store/read-cluster';
import { forecastFor } from '../usage/forecast';
import { OFFERED_CLUSTERS } from '../what-if/copies';
import { BYTES_IN_MIB, capacityRecorder } from './capacity';
import { type Families, familiesIn, type Names } from './families';
import { outlookRecorder } from './outlook';
import { recordAlerts, recordMaintenance } from './team';

/** In Prometheus's text format. What-if copies are left out, so that they raise no alert. */
export async function readMetrics(actor: Actor): Promise<{ text: string; contentType: string }> {
  authorise(actor, 'see-clusters');
  const registry = new Registry();
  const families = familiesIn(registry);
  const clusters = await runtime().db.cluster.findMany({
    where: OFFERED_CLUSTERS,
    select: { id: true, name: true, driver: true },
  });

  const info = families.gauge('cluster_info', ['cluster', 'driver'], 'Always 1.');
  const recordCapacity = capacityRecorder(families);
  const recordOutlook = outlookRecorder(families);
  for (const { id, name, driver } of clusters) {
    try {
      const cluster = await readCluster({ id });
      recordCapacity(cluster.state, await viewCapacity(actor, name));
      recordOutlook(await glanceAtFindings(actor, name), await forecastFor(cluster));
      info({ cluster: name, driver }, 1);
    } catch (error) {
      // It was deleted or renamed during the scrape.
      if (!isHeadroomError(error, 'not-found')) throw error;
    }
  }

  const names = new Map(clusters.map(({ id, name }) => [id, name]));
  await recordSyncs(families, names);
  await recordOperations(families, names);
  await recordPlans(families, names);
  await recordMaintenance(families, names);
  await recordAlerts(families, names);
  await recordJobs(families);
  return { text: await registry.metrics(), contentType: registry.contentType };
}

/* Counted in the database, so every replica gives the same figures. */

const OUTCOMES = ['succeeded', 'failed', 'cancelled'];

export async function recordSyncs({ gauge }: Families, names: Names): Promise<void> {
  const age = gauge(
    'sync_age_seconds',
    ['cluster'],
    'Time since the last good read of the cloud began.',
  );
  const failing = gauge('sync_failing', ['cluster'], '1 if the last sync failed.');
  const connections = await runtime().db.connection.findMany({
    select: { clusterId: true, syncedAt: true, error: true },
  });
  for (const { clusterId, syncedAt, error } of connections) {
    const cluster = names.get(clusterId);
    if (cluster === undefined) continue;
    age({ cluster }, syncedAt && (Date.now() - syncedAt.getTime()) / 1000);
    failing({ cluster }, Number(error !== null));
  }
}

interface OperationTally {
  clusterId: string;
  kind: string;
  state: string;
  count: number;
  unknown: number;
  memoryMiB: number;
  seconds: number | null;
}

export async function recordOperations({ gauge, counter }: Families, names: Names): Promise<void> {
  const byKind = ['cluster', 'kind'];
  const inFlight = gauge('operations_in_flight', byKind, 'Operations that have not ended.');
  const unknown = gauge(
    'operations_outcome_unknown',
    byKind,
    'Operations that wait to be settled.',
  );
  const ended = counter('operations_total', [...byKind, 'outcome'], 'Operations that have ended.');
  const bytes = counter(
    'migrated_bytes_total',
    ['cluster'],
    'Memory of the VMs that were migrated.',
  );
  const seconds = counter(
    'migration_seconds_total',
    ['cluster'],
    'Time that good migrations took.',
  );

  // A counter that first appears at 1 has no increase to alert on.
  for (const cluster of names.values()) {
    for (const record of [bytes, seconds]) record({ cluster }, 0);
    for (const kind of Object.values(OperationKind)) {
      for (const record of [inFlight, unknown]) record({ cluster, kind }, 0);
      for (const outcome of OUTCOMES) ended({ cluster, kind, outcome }, 0);
    }
  }

  const tallies = await runtime().db.$queryRaw<OperationTally[]>`
    SELECT "clusterId", kind::text, state::text, count(*)::int AS count,
      count(*) FILTER (WHERE "outcomeUnknown")::int AS unknown,
      sum("memoryMiB")::float8 AS "memoryMiB",
      extract(epoch FROM sum(greatest("finishedAt" - "sentAt", '0')))::float8 AS seconds
    FROM "Operation" GROUP BY 1, 2, 3`;
  for (const { clusterId, kind, state, ...tally } of tallies) {
    const cluster = names.get(clusterId);
    if (cluster === undefined) continue;
    if (OUTCOMES.includes(state)) {
      ended({ cluster, kind, outcome: state }, tally.count);
    } else {
      inFlight({ cluster, kind }, tally.count);
      unknown({ cluster, kind }, tally.unknown);
    }
    if (kind !== 'migrate' || state !== 'succeeded') continue;
    bytes({ cluster }, tally.memoryMiB * BYTES_IN_MIB);
    seconds({ cluster }, tally.seconds);
  }
}

export async function recordPlans({ gauge }: Families, names: Names): Promise<void> {
  const plans = gauge('plans', ['cluster', 'state'], 'Plans that are being carried out.');
  const tallies = await runtime().db.plan.groupBy({
    by: ['clusterId', 'run'],
    where: { run: { in: IN_PROGRESS } },
    _count: true,
  });
  for (const [id, cluster] of names) {
    for (const state of IN_PROGRESS) {
      const tally = tallies.find(({ clusterId, run }) => clusterId === id && run === state);
      plans({ cluster, state }, tally?._count ?? 0);
    }
  }
}

interface QueueTally {
  queue: string;
  waiting: number;
  running: number;
  failed: number;
  delay: number;
}

export async function recordJobs({ gauge }: Families): Promise<void> {
  const jobs = gauge('jobs', ['queue', 'state'], 'Jobs that are due, running, or failed lately.');
  const delays = gauge('job_delay_seconds', ['queue'], 'How long the oldest due job has waited.');
  const tallies = await runtime().db.$queryRaw<QueueTally[]>`
    SELECT q.name AS queue,
      count(*) FILTER (WHERE j.state < 'active')::int AS waiting,
      count(*) FILTER (WHERE j.state = 'active')::int AS running,
      count(*) FILTER (WHERE j.state = 'failed')::int AS failed,
      coalesce(extract(epoch FROM now() - min(j.start_after) FILTER (WHERE j.state < 'active')), 0)::float8 AS delay
    FROM pgboss.queue q LEFT JOIN pgboss.job j ON j.name = q.name AND j.start_after <= now()
    WHERE NOT starts_with(q.name, '__pgboss') GROUP BY 1`;
  for (const { queue, delay, ...counts } of tallies) {
    for (const [state, count] of Object.entries(counts)) jobs({ queue, state }, count);
    delays({ queue }, delay);
  }
}
