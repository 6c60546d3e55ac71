import { cleanName } from '@/lib/drivers/clean-text';
import type { Command, Observation } from '@/lib/drivers/driver';
import { deletedMeanwhile, withoutTrace } from '@/lib/drivers/patience';
import { conflict } from '@/lib/model/errors';
import { sizedAt, type Vm } from '@/lib/model/vm';
import { findServer, isUnderWay, listMigrations, type Server } from '../api/servers';
import type { NovaWrite, Session } from '../api/session';
import { reportOn } from '../read/report';
import { flavorIdOf } from './create';
import { serverAction } from './power';
import { findMigration, findTrace, reasonFor, stillWorking } from './trace';

const ANSWERS = {
  confirm: { action: 'confirmResize', wanted: 'confirmed' },
  revert: { action: 'revertResize', wanted: 'reverted' },
};

/** The VM in the size of its claim: the new one before a resize, and the former one after it. */
function inOtherSize(vm: Vm): Vm {
  return vm.claim ? sizedAt(vm, vm.claim) : vm;
}

function hasFlavorOf(server: Server, { flavor }: Vm): boolean {
  return cleanName(server.flavor?.original_name ?? '') === flavor.name;
}

function checkAsSeen(vm: Vm, server: Server): void {
  if (server.locked) throw conflict(`${vm.name} is locked in the cloud. Unlock it first.`);
  if (server.host !== vm.placement?.host || !hasFlavorOf(server, vm))
    throw conflict(
      `${vm.name} has been moved or resized in the cloud, so nothing was sent. The next sync shows how it stands.`,
    );
}

/** Nova takes no host for a resize. */
export async function resizeRequest(
  session: Session,
  { vm }: Command,
  server: Server,
): Promise<NovaWrite> {
  checkAsSeen(vm, server);
  return serverAction(server, {
    resize: { flavorRef: await flavorIdOf(session, inOtherSize(vm)) },
  });
}

export async function observeResize(
  session: Session,
  command: Command,
  serverId: string,
): Promise<Observation> {
  const { vm } = command;
  const trace = await findTrace(session, command, serverId, ['resize']);
  const server = await findServer(session, serverId);
  if (!server) return deletedMeanwhile(command);
  if (!trace) return withoutTrace(command, await reportOn(session, server, vm));

  const migration = await findMigration(session, serverId, trace);
  if (server.task !== null)
    return stillWorking(session, server, migration?.dest_compute ? 0.5 : 0.1);
  const resized = inOtherSize(vm);
  if (hasFlavorOf(server, resized) && server.vmState !== 'error')
    return { state: 'succeeded', report: await reportOn(session, server, resized) };
  const report = await reportOn(session, server, vm);
  if (migration?.status === 'reverted') return { state: 'cancelled', report };

  const reason = await reasonFor(session, server, trace.action);
  if (reason === null) return { state: 'running', progress: 0 };
  const standing = report.cloudState ?? 'as it was';
  return {
    state: 'failed',
    error: `Nova did not resize ${vm.name}, which is ${standing}.${reason}`,
    report,
  };
}

export function answerRequest(
  { vm }: Command,
  kind: keyof typeof ANSWERS,
  server: Server,
): NovaWrite {
  checkAsSeen(vm, server);
  return serverAction(server, { [ANSWERS[kind].action]: null });
}

export async function observeAnswer(
  session: Session,
  command: Command,
  kind: keyof typeof ANSWERS,
  serverId: string,
): Promise<Observation> {
  const { vm } = command;
  const { action, wanted } = ANSWERS[kind];
  const trace = await findTrace(session, command, serverId, [action]);
  const migrations = await listMigrations(session, { instance_uuid: serverId });
  const server = await findServer(session, serverId);
  if (!server) return deletedMeanwhile(command);
  if (!trace) return withoutTrace(command, await reportOn(session, server, vm));

  const answered = migrations.find(({ created_at }) => created_at <= trace.action.start_time);
  const isAtWork = server.task !== null || (answered && isUnderWay(answered));
  // Nova closes the record a moment before it releases the server.
  if (
    isAtWork ||
    (answered?.status === wanted && server.vmState === 'resized' && answered === migrations[0])
  )
    return stillWorking(session, server, 0.5);
  if (answered?.status === wanted && server.vmState !== 'error') {
    const report = await reportOn(session, server, kind === 'revert' ? inOtherSize(vm) : vm);
    return { state: 'succeeded', report };
  }
  const reason = await reasonFor(session, server, trace.action);
  if (reason === null) return { state: 'running', progress: 0.9 };
  const error = `Nova could not ${kind} the resize of ${vm.name}.${reason}`;
  return { state: 'failed', error, report: await reportOn(session, server, vm) };
}
