import { z } from 'zod';
import { ALERT_KINDS, type AlertKind, type Condition } from '@/lib/model/alert';
import { inCluster } from '@/lib/model/paths';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { parseStored } from '../store/stored-json';

const MOST_ENDED = 500;

export interface AlertView extends Omit<Condition, 'path'> {
  id: string;
  cluster: string;
  kind: AlertKind;
  href: string;
  beganAt: Date;
  endedAt: Date | null;
}

/** All that are open, or the latest that have ended. Newest first. */
export async function listAlerts(actor: Actor, state: 'open' | 'ended'): Promise<AlertView[]> {
  authorise(actor, 'see-clusters');
  const rows = await runtime().db.alert.findMany({
    where: { endedAt: state === 'open' ? null : { not: null } },
    orderBy: [{ endedAt: 'desc' }, { beganAt: 'desc' }],
    take: state === 'open' ? undefined : MOST_ENDED,
    include: { cluster: { select: { name: true } } },
  });
  return rows.map(({ clusterId: _id, cluster, path, kind, ...alert }) => ({
    ...alert,
    cluster: cluster.name,
    kind: parseStored(z.enum(ALERT_KINDS), kind, `kind of alert ${alert.id}`),
    href: inCluster(cluster.name, path),
  }));
}
