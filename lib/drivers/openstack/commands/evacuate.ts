import type { Command, Observation } from '@/lib/drivers/driver';
import { deletedMeanwhile, targetOf, withoutTrace } from '@/lib/drivers/patience';
import { conflict } from '@/lib/model/errors';
import { EVACUATES_TO_FORMER_STATE } from '../api/microversions';
import { findServer, isUnderWay, listMigrations, type Server } from '../api/servers';
import type { NovaWrite, Session } from '../api/session';
import { isRunning, reportOn } from '../read/report';
import { findService, wasHeardSince } from './hosts';
import { serverAction } from './power';
import { findMigration, findTrace, reasonFor, stillWorking } from './trace';

/** Nova's scheduler checks the destination. */
export async function evacuationRequest(
  session: Session,
  command: Command,
  server: Server,
): Promise<NovaWrite> {
  const { vm, fencedAt } = command;
  const source = vm.placement?.host;
  if (!source || server.host !== source) throw conflict(`${vm.name} is no longer on ${source}.`);
  if (!fencedAt || (await hasRunSince(session, source, fencedAt)))
    throw conflict(`${source} may have run since it was confirmed to be off. Confirm that again.`);
  return {
    ...serverAction(server, { evacuate: { host: targetOf(command) } }),
    ...(isRunning(server) && { microversion: EVACUATES_TO_FORMER_STATE }),
  };
}

/**
 * A host can come and go between two syncs. Forcing one down also counts as hearing from it, so
 * there only the cleaning up that it does when it starts tells.
 */
async function hasRunSince(session: Session, host: string, since: Date): Promise<boolean> {
  const service = await findService(session, host);
  if (service.state === 'up') return true;
  if (!service.forced_down) return wasHeardSince(session, service, since);
  const query = { source_compute: host, migration_type: 'evacuation', status: 'completed' };
  const cleanedUp = await listMigrations(session, query);
  return cleanedUp.some(({ updated_at }) => (updated_at ?? 0) > session.clock.at(since));
}

export async function observeEvacuation(
  session: Session,
  command: Command,
  serverId: string,
): Promise<Observation> {
  const { vm } = command;
  const trace = await findTrace(session, command, serverId, ['evacuate']);
  // Before the server: Nova closes the record only once the server has its new host.
  const migration = trace && (await findMigration(session, serverId, trace));
  const server = await findServer(session, serverId);
  if (!server) return deletedMeanwhile(command);
  if (!trace) return withoutTrace(command, await reportOn(session, server, vm));
  if (server.task !== null || (migration && isUnderWay(migration)))
    return stillWorking(session, server, migration?.status === 'accepted' ? 0.1 : 0.5);

  const report = await reportOn(session, server, vm);
  if (server.host === vm.claim?.host && server.vmState !== 'error')
    return { state: 'succeeded', report };
  const reason = await reasonFor(session, server, trace.action);
  if (reason === null) return { state: 'running', progress: 0 };
  const standing = `${report.cloudState ?? report.state} on ${server.host}`;
  return {
    state: 'failed',
    error: `The evacuation failed, and ${vm.name} is ${standing}.${reason}`,
    report,
  };
}
