import { notFound } from '@/lib/model/errors';
import { nameSchema } from '@/lib/model/fields';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { cachedState, catchUp } from './cluster-cache';
import type { ClusterRow } from './rows';

export type ClusterKey = { name: string } | { id: string };

export interface LoadedCluster {
  row: ClusterRow;
  /** Shared by the whole process: change it only inside `trial`. */
  state: ClusterState;
}

export async function findClusterRow(tx: Transaction, key: ClusterKey): Promise<ClusterRow> {
  const isPossible = !('name' in key) || nameSchema.safeParse(key.name).success;
  const row = isPossible ? await tx.cluster.findUnique({ where: key }) : null;
  if (!row) throw notFound('name' in key ? `Cluster ${key.name}` : 'That cluster');
  return row;
}

/** The cluster as it is now. Checks no permission. */
export async function readCluster(key: ClusterKey): Promise<LoadedCluster> {
  const { db } = runtime();
  const row = await findClusterRow(db, key);
  const state = cachedState(row.id, row.revision);
  if (state) return { row, state };
  return db.$transaction(
    async (tx) => {
      const seen = await findClusterRow(tx, { id: row.id });
      return { row: seen, state: await catchUp(tx, seen) };
    },
    { isolationLevel: 'RepeatableRead' },
  );
}
