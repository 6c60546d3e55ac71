import { groupBy, itemAt } from '@/lib/model/collections';
import { HOUR_MS } from '@/lib/model/dates';
import { conflict } from '@/lib/model/errors';
import type { OutlineBrief, Outlined } from '@/lib/planner/rolling/outline';
import type { Phase } from '@/lib/planner/rolling/turn';
import { runtime } from '@/lib/platform/runtime';
import { wordsOf } from '../connections/cloud-of';
import { leavesCellsToCloud } from '../operations/driver-of';
import { describeFailure, searchAsked } from '../plans/in-worker';
import { paceOf } from '../plans/recent';
import { type RunInCluster, update } from './pass';
import { turnsIn, waitingHosts } from './stored';

/** So many failures of migrations, since someone last said to go on, make a plan do without a VM or host. */
const FAILURES = { ofVm: 3, toHost: 2 };

/** Plans the hosts that are not done, or only those of a `wave` that has begun. */
export async function planRun({ run, cluster }: RunInCluster, wave?: string[]): Promise<Outlined> {
  const { state } = cluster;
  const { db } = runtime();
  const failed = await db.operation.findMany({
    where: {
      maintenanceId: run.id,
      kind: 'migrate',
      state: 'failed',
      finishedAt: { gt: run.retriedAt ?? run.createdAt },
    },
    orderBy: { finishedAt: 'desc' },
  });
  const recent = failed.filter(({ finishedAt }) => Date.now() - Number(finishedAt) < HOUR_MS);
  const byVm = [...groupBy(failed, ({ vmId }) => vmId ?? '')].filter(
    ([, own]) => own.length >= FAILURES.ofVm,
  );
  const byHost = [...groupBy(recent, ({ targetHost }) => targetHost ?? '')].filter(
    ([, own]) => own.length >= FAILURES.toHost,
  );
  const hostsIn = (phase: Phase) => turnsIn(run, phase).map(({ host }) => host);

  const brief: OutlineBrief = {
    terms: run.terms,
    hosts: [...hostsIn('emptying'), ...waitingHosts(run)].filter((name) => state.findHost(name)),
    wave,
    done: hostsIn('done'),
    uncoveredVmIds: run.turns.some((turn) => turn.wave !== null)
      ? run.outline?.uncoveredVmIds
      : undefined,
    cloudChoosesCells: leavesCellsToCloud(cluster),
    avoidHosts: byHost.map(([host]) => host),
    failing: Object.fromEntries(byVm.map(([vmId, own]) => [vmId, itemAt(own, 0).error ?? ''])),
    pace: await paceOf(db, cluster),
  };
  return searchAsked(state.toSnapshot(), { kind: 'rolling', brief }).catch((error) => {
    throw conflict(describeFailure(error));
  });
}

/** For the review alone: no step of it is sent. */
export async function renewOutline(seen: RunInCluster): Promise<boolean> {
  const changes = await planRun(seen).then(
    ({ outline }) => ({
      outline: { ...outline, revision: seen.cluster.row.revision },
      ...(seen.run.state === 'ready' && { note: null }),
    }),
    (error) => ({ note: wordsOf(error) }),
  );
  return update(seen.run, async () => ({ ...changes, isOutlineDue: false }));
}
