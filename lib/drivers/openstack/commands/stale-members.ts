import type { Command } from '@/lib/drivers/driver';
import { listActions, listEvents, listMigrations, listServers } from '../api/servers';
import type { Session } from '../api/session';
import { listGroups } from '../read/groups';

/** The default of `scheduler_instance_sync_interval`, and time for the task's turn. */
const STALE_FOR_MS = 150_000;

/**
 * After a live migration the source host tells the scheduler that it still has the server
 * (`_post_live_migration`). Until its next sync, the host takes no other member of the server's
 * anti-affinity group.
 */
export async function whyMemberWaits(
  session: Session,
  { kind, vm }: Command,
): Promise<string | null> {
  if (kind === 'confirm' || kind === 'revert') return null;
  const host = vm.claim?.host;
  if (vm.group === null || host === undefined) return null;
  const group = (await listGroups(session)).find(({ name }) => name === vm.group);
  if (group?.policy !== 'anti-affinity') return null;

  const since = session.clock.now() - STALE_FOR_MS;
  const departures = await listMigrations(session, {
    source_compute: host,
    migration_type: 'live-migration',
    status: 'completed',
    'changes-since': new Date(since).toISOString(),
  });
  const hasMemberLeft = departures.some(
    ({ instance_uuid: id }) => id !== vm.cloudId && group.members.includes(id),
  );
  return hasMemberLeft || (await hasDeletedServerLeft(session, host, since))
    ? `A server has just left ${host}, and Nova may count it there for ${vm.group} for up to two and a half minutes.`
    : null;
}

/** The scheduler still counts a deleted member. Its group and its migrations are gone, but not its actions. */
async function hasDeletedServerLeft(session: Session, host: string, since: number) {
  const query = { deleted: 'true', 'changes-since': new Date(since).toISOString() };
  const deleted = (await listServers(session, query)).filter((server) => server.host);
  const events = await session.http.map(deleted, async ({ id }) => {
    const actions = await listActions(session, id, since);
    const moves = actions.filter(({ action, message }) => action === 'live-migration' && !message);
    return (await Promise.all(moves.map((move) => listEvents(session, id, move)))).flat();
  });
  return events
    .flat()
    .some((each) => each.event === 'compute_live_migration' && each.host === host);
}
