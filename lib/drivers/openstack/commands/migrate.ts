import { z } from 'zod';
import { type Command, MoveRefused, type Observation, type VmReport } from '@/lib/drivers/driver';
import { hasStatus, messageOf, nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import { deletedMeanwhile, targetOf, withoutTrace } from '@/lib/drivers/patience';
import { conflict } from '@/lib/model/errors';
import type { RefusalScope } from '@/lib/model/refused-move';
import { requirementsOf } from '@/lib/model/requirements';
import { findServer, isUnderWay, listEvents, type Migration, type Server } from '../api/servers';
import type { NovaWrite, Session } from '../api/session';
import { isRunning, reportOn } from '../read/report';
import { serverAction } from './power';
import { findMigration, findTrace, reasonFor, stillWorking, type Trace } from './trace';

const LIVE = 'live-migration';
const COLD = 'migrate';
const DESTINATION_CHECK = 'compute_check_can_live_migrate_destination';

/** Without `force`, so that Nova's scheduler checks the destination. */
export function migrationRequest(command: Command, server: Server): NovaWrite {
  const { vm, cold } = command;
  const host = targetOf(command);
  if (server.host !== vm.placement?.host) {
    throw conflict(`${vm.name} is no longer on ${vm.placement?.host}. Sync, then try again.`);
  }
  if (vm.state === 'stopped' && isRunning(server)) {
    throw conflict(`${vm.name} has been started, and a cold migration would restart it.`);
  }
  return serverAction(
    server,
    cold ? { migrate: { host } } : { 'os-migrateLive': { host, block_migration: 'auto' } },
  );
}

export async function observeMigration(
  session: Session,
  command: Command,
  serverId: string,
): Promise<Observation> {
  const { vm } = command;
  const trace = await findTrace(session, command, serverId, [LIVE, COLD]);
  const server = await findServer(session, serverId);
  if (!server) return deletedMeanwhile(command);
  if (!trace) return withoutTrace(command, await reportOn(session, server, vm));

  // After the server: Nova releases a server only once its migration has a record.
  const migration = await findMigration(session, serverId, trace);
  if (migration?.status === 'finished' && server.vmState === 'resized') {
    // Nova marks the record `confirming` before it answers, so this is not sent twice.
    await nullOn([400, 409], session.write(serverAction(server, { confirmResize: null })));
  }
  const isHeld = !trace.successor && (server.task !== null || server.vmState === 'resized');
  if (isHeld || (migration && isUnderWay(migration))) {
    return stillWorking(session, server, await progressOf(session, serverId, migration));
  }

  const report = await reportOn(session, server, vm);
  if (server.host === vm.claim?.host && server.vmState !== 'error') {
    return { state: 'succeeded', report };
  }
  if (migration?.status === 'cancelled' || migration?.status === 'reverted') {
    return { state: 'cancelled', report };
  }
  const reason = await reasonFor(session, server, trace.action);
  if (reason === null) return { state: 'running', progress: 0 };
  const error = describeFailure(command, migration, report) + reason;
  if (migration?.dest_compute) return { state: 'failed', error, report };
  const refusal = await scopeOfRefusal(session, command, serverId, trace, reason);
  return { state: 'failed', error, report, refusal };
}

/** Nova says little of a destination that it turns down, but enough to tell whose fault it is. */
async function scopeOfRefusal(
  session: Session,
  { vm, cold }: Command,
  serverId: string,
  { action }: Trace,
  reason: string,
): Promise<RefusalScope> {
  if (cold) return 'move';
  if (/not supported|non live.migratable/i.test(reason)) return 'vm';
  const { cells, groups, pciAliases, pciRequests } = requirementsOf(vm);
  if (groups.size + pciAliases.length + pciRequests.length > 0) return 'move';
  const events = await listEvents(session, serverId, action);
  // The destination compares the two CPUs.
  const failedCheck = events.some(
    ({ event, result }) => event === DESTINATION_CHECK && result === 'Error',
  );
  // Placement had room, and no filter had cause to refuse this VM, which leaves the hosts' cells.
  const isPlain =
    cells.length === 0 && vm.group === null && !vm.hints?.length && vm.presumedZone === undefined;
  return failedCheck || (isPlain && reason.includes('not enough hosts')) ? 'hosts' : 'move';
}

/** Nova refuses some migrations at once. Any other error of its passes as it is. */
export function asRefusedMove(error: unknown): unknown {
  if (!hasStatus(error, 400, 403, 409)) return error;
  const message = messageOf(error);
  if (/not supported|forbidden with/i.test(message)) return new MoveRefused(message, 'vm');
  return /no valid host/i.test(message) ? new MoveRefused(message, 'move') : error;
}

function describeFailure({ vm }: Command, migration: Migration | undefined, report: VmReport) {
  const state = report.cloudState ? `${report.cloudState}, ` : '';
  const standing = `${vm.name} is ${state}on ${report.placement?.host ?? 'no host'}.`;
  if (!migration?.dest_compute)
    return `Nova refused ${vm.claim?.host} as the destination. ${standing}`;
  const hasArrived = migration.status === 'completed' || migration.status === 'confirmed';
  return `${hasArrived ? 'The migration ended, but' : 'The migration failed, and'} ${standing}`;
}

/** By the status of the record. A live copy fills the span from `running` to its end. */
const PROGRESS = new Map([
  ['preparing', 0.02],
  ['running', 0.05],
  ['migrating', 0.2],
  ['post-migrating', 0.6],
  ['finished', 0.9],
  ['confirming', 0.95],
  ['completed', 0.99],
  ['confirmed', 0.99],
]);
const COPY_SPAN = 0.9;

const copySchema = z.object({
  migration: z.object({
    memory_total_bytes: z.number().nullable(),
    memory_remaining_bytes: z.number().nullable(),
  }),
});

async function progressOf(session: Session, serverId: string, migration: Migration | undefined) {
  const reached = PROGRESS.get(migration?.status ?? '') ?? 0;
  if (migration?.status !== 'running') return reached;
  const path = route`/servers/${serverId}/migrations/${migration.id}`;
  const copy = (await nullOn([404], session.get('compute', path, copySchema)))?.migration;
  if (!copy?.memory_total_bytes) return reached;
  // Not the bytes processed, which count each page again when the guest rewrites it.
  const left = (copy.memory_remaining_bytes ?? 0) / copy.memory_total_bytes;
  return reached + COPY_SPAN * Math.max(0, 1 - left);
}

/** Does nothing while Nova would refuse: the caller asks again. A cold migration runs its course. */
export async function abortMigration(session: Session, command: Command, serverId: string) {
  const trace = await findTrace(session, command, serverId, [LIVE]);
  const migration = trace && (await findMigration(session, serverId, trace));
  if (!migration || !['queued', 'preparing', 'running'].includes(migration.status)) return;
  const path = route`/servers/${serverId}/migrations/${migration.id}`;
  await nullOn([400, 404, 409], session.write({ method: 'DELETE', path }));
}
