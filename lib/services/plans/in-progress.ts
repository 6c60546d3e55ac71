import { conflict } from '@/lib/model/errors';
import type { HostStatus } from '@/lib/model/host';
import type { OperationState } from '@/lib/model/operation';
import type { Actor } from '@/lib/model/user';
import { isAway } from '@/lib/planner/rolling/turn';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { findActiveRun, findRunKeeping } from '../maintenance/stored';
import { describeKeeping } from '../maintenance/words';
import type { ClusterChange } from '../store/cluster-change';
import { type LoadedCluster, viewClusterId } from '../store/read-cluster';

/* What others may not do to a cluster while a plan is being carried out on it. */

interface NamedPlan {
  id: string;
  title: string;
}

export async function refuseDuringPlan(tx: Transaction, { row }: LoadedCluster): Promise<void> {
  const plan = await tx.plan.findFirst({
    where: { clusterId: row.id, run: { in: IN_PROGRESS } },
    select: { title: true },
  });
  const run = await findActiveRun(tx, row.id);
  if (run)
    throw conflict(
      `The maintenance run "${run.terms.reason}" is in progress on ${row.name}. Finish or cancel it first.`,
    );
  if (!plan) return;
  throw conflict(
    `The plan "${plan.title}" is in progress on ${row.name}. Finish or cancel it first.`,
  );
}

/** Whoever has such a host was told that it runs no VM, and may be rebooting it. */
export async function refuseOnHandedOver(
  { tx, row }: ClusterChange,
  hosts: (string | undefined)[],
): Promise<void> {
  const run = await findActiveRun(tx, row.id);
  const away = run?.turns.find((turn) => isAway(turn) && hosts.includes(turn.host));
  if (run && away) throw conflict(describeKeeping(away.host, run.terms.reason));
}

function findDrain(tx: Transaction, clusterId: string, host: string): Promise<NamedPlan | null> {
  return tx.plan.findFirst({
    where: {
      clusterId,
      run: { in: IN_PROGRESS },
      request: { path: ['goal', 'hosts'], array_contains: [host] },
    },
    select: { id: true, title: true },
  });
}

/** The drain in progress that keeps a host out of service, if there is one. */
export async function viewDrain(
  actor: Actor,
  cluster: string,
  host: string,
): Promise<NamedPlan | null> {
  return findDrain(runtime().db, await viewClusterId(actor, cluster), host);
}

export function describeDrain(host: string, { title }: NamedPlan): string {
  return `${host} is being drained. To return it to service, first cancel the plan "${title}".`;
}

const SENT: OperationState[] = ['sending', 'running'];

/** A drain would only close the host again. */
export async function refuseToReopen(
  tx: Transaction,
  { row, state }: LoadedCluster,
  host: string,
  wanted: HostStatus,
): Promise<void> {
  const status = state.findHost(host)?.spec.status;
  if (wanted !== 'enabled' || (status !== 'maintenance' && status !== 'down')) return;
  const evacuating = {
    clusterId: row.id,
    sourceHost: host,
    kind: 'evacuate',
    state: { in: SENT },
  } as const;
  if (await tx.operation.count({ where: evacuating }))
    throw conflict(
      `${host} still has a copy of a VM that is being evacuated. Wait for that to end.`,
    );
  const run = await findRunKeeping(tx, row.id, host);
  if (run) throw conflict(describeKeeping(host, run.terms.reason));
  const drain = await findDrain(tx, row.id, host);
  if (drain) throw conflict(describeDrain(host, drain));
}
