import { cleanName, printable } from '@/lib/drivers/clean-text';
import type { Fault } from '@/lib/model/vm';
import { findServer, listActions, listEvents, type Server } from '../api/servers';
import type { Session } from '../api/session';
import { CLOCK_SLACK_MS } from '../commands/trace';

/** Why a server is in error, or was when it was deleted without a host. */
export async function readFault(session: Session, server: Server): Promise<Fault | undefined> {
  if (server.status === 'DELETED') return readFailedCreate(session, server);
  if (server.vmState !== 'error') return undefined;
  // A list has only the faults that are in the API's default database (`fill_faults`).
  const fault = server.fault ?? (await findServer(session, server.id))?.fault;
  if (!fault) return undefined;
  const at = fault.created || server.updated;
  const cause = (await listActions(session, server.id, 0)).find(
    ({ action, start_time }) => action !== 'delete' && start_time <= at + CLOCK_SLACK_MS,
  );
  return faultOf(fault.message, at, cause?.request_id);
}

/** A deleted server cannot be fetched, but its actions can. */
async function readFailedCreate(session: Session, { id }: Server): Promise<Fault | undefined> {
  const create = (await listActions(session, id, 0)).find(({ action }) => action === 'create');
  if (!create?.message) return undefined;
  const details = (await listEvents(session, id, create)).find((event) => event.details)?.details;
  return details ? faultOf(details, create.start_time, create.request_id) : undefined;
}

function faultOf(message: string, at: number, requestId: string | undefined): Fault {
  return {
    message: printable(message).trim(),
    at: new Date(at).toISOString(),
    ...(requestId && { requestId: cleanName(requestId) }),
  };
}
