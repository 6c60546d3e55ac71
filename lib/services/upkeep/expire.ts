import type { Host } from '@/lib/model/host';
import { failuresPath } from '@/lib/model/paths';
import { describeExpected } from '@/lib/model/room-hold';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { notify } from '../notifications/notify';
import { isConnected } from '../operations/driver-of';
import { withRefusals } from '../operations/refusals';
import { heldRoomsOn, withHolds } from '../room/holds';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { readCluster, unlessDeleted } from '../store/read-cluster';
import { queueSync } from '../sync/request';

/** Ends the holds on room, and forgets the refused moves, whose time is up. */
export async function expire(now = new Date()): Promise<void> {
  const { db } = runtime();
  const isOver = ({ until }: { until: string }) => Date.parse(until) <= now.getTime();
  const clusters = await db.$queryRaw<{ id: string }[]>`
    SELECT DISTINCT "clusterId" AS id FROM "Host" WHERE jsonb_exists_any(spec, ARRAY['holds', 'refusedMoves'])`;
  for (const cluster of clusters) {
    await unlessDeleted(cluster.id, async (id) => {
      const loaded = await readCluster({ id });
      const { state } = loaded;
      // Someone waits to hear that the expected VM has come.
      if (state.has.holds && isConnected(loaded))
        await db.$transaction((tx) => queueSync(tx, id, 'changes'));
      if (dueAmong(state.catalog.hosts, isOver).length > 0)
        await changeCluster(SYSTEM, 'operate', { id }, (change) => dropExpired(change, isOver));
    });
  }
}

type IsOver = (item: { until: string }) => boolean;

function dueAmong(hosts: Host[], isOver: IsOver): Host[] {
  return hosts.filter(({ holds = [], refusedMoves = [] }) =>
    [...holds, ...refusedMoves].some(isOver),
  );
}

async function dropExpired(change: ClusterChange, isOver: IsOver): Promise<void> {
  const due = dueAmong(change.state.catalog.hosts, isOver);
  const lasting = <Item extends { until: string }>(items: Item[] = []) =>
    items.filter((item) => !isOver(item));
  await change.saveItems(
    'hosts',
    due.map((host) =>
      withRefusals(withHolds(host, lasting(host.holds)), lasting(host.refusedMoves)),
    ),
  );
  for (const { expected, host, requestedBy } of heldRoomsOn(due).filter(isOver)) {
    const text = `The room on ${host} for ${describeExpected(expected)} was not taken in time, and is no longer held.`;
    await change.audit('room.expire', text);
    const href = failuresPath(change.row.name);
    await notify(
      change.tx,
      { email: requestedBy },
      { title: 'A hold on room has run out', text, href },
    );
  }
}
