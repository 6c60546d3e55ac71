import { describeExpected } from '@/lib/model/room-hold';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { notify } from '../notifications/notify';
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
      const { row, state } = await readCluster({ id });
      // Someone waits to hear that the expected VM has come.
      if (state.has.holds && row.driver !== 'simulated')
        await db.$transaction((tx) => queueSync(tx, id, 'changes'));
      const isDue = state.catalog.hosts.some(({ holds = [], refusedMoves = [] }) =>
        [...holds, ...refusedMoves].some(isOver),
      );
      if (isDue)
        await changeCluster(SYSTEM, 'operate', { id }, (change) => dropExpired(change, isOver));
    });
  }
}

async function dropExpired(
  change: ClusterChange,
  isOver: (item: { until: string }) => boolean,
): Promise<void> {
  const { hosts } = change.state.catalog;
  const due = hosts.filter(({ holds = [], refusedMoves = [] }) =>
    [...holds, ...refusedMoves].some(isOver),
  );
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
    const href = `/clusters/${encodeURIComponent(change.row.name)}/failures`;
    await notify(
      change.tx,
      { email: requestedBy },
      { title: 'A hold on room has run out', text, href },
    );
  }
}
