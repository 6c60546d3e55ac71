import type { Command, Observation } from '@/lib/drivers/driver';
import { nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import { deletedMeanwhile, withoutTrace } from '@/lib/drivers/patience';
import { conflict } from '@/lib/model/errors';
import type { VmStepKind } from '@/lib/model/steps';
import { UNSHELVE_TO_HOST } from '../api/microversions';
import { findServer, type Server } from '../api/servers';
import type { NovaWrite, Session } from '../api/session';
import { reportOn } from '../read/report';
import { findTrace, reasonFor, stillWorking } from './trace';

type PowerKind = Extract<VmStepKind, 'start' | 'stop' | 'evict' | 'delete'>;

/** The names under which Nova records each command, and the state in which it ends. */
const EFFECTS: Record<PowerKind, { actions: string[]; vmState: string }> = {
  start: { actions: ['start', 'unshelve'], vmState: 'active' },
  stop: { actions: ['stop'], vmState: 'stopped' },
  evict: { actions: ['shelve', 'shelveOffload'], vmState: 'shelved_offloaded' },
  delete: { actions: ['delete'], vmState: 'soft-delete' },
};

export function serverAction({ id }: Server, body: object): NovaWrite {
  return { method: 'POST', path: route`/servers/${id}/action`, body };
}

export async function powerRequest(
  session: Session,
  { vm }: Command,
  kind: PowerKind,
  server: Server,
): Promise<NovaWrite> {
  // A lock does not hold an administrator back, but its owner meant it to.
  if (server.locked) throw conflict(`${vm.name} is locked in the cloud. Unlock it first.`);
  switch (kind) {
    case 'delete':
      return { method: 'DELETE', path: route`/servers/${server.id}` };
    case 'stop':
      return serverAction(server, { 'os-stop': null });
    case 'evict':
      // It may have been resized since it was chosen.
      if (server.flavor?.ephemeral !== 0)
        throw conflict(`${vm.name} was not evicted: shelving could destroy an ephemeral disk.`);
      return serverAction(server, {
        [server.vmState === 'shelved' ? 'shelveOffload' : 'shelve']: null,
      });
    case 'start': {
      if (!server.vmState.startsWith('shelved')) return serverAction(server, { 'os-start': null });
      const takesHost = !server.host && (await session.offered()) >= UNSHELVE_TO_HOST;
      return serverAction(server, {
        unshelve: takesHost && vm.claim ? { host: vm.claim.host } : null,
      });
    }
  }
}

export async function observePower(
  session: Session,
  command: Command,
  kind: PowerKind,
  serverId: string,
): Promise<Observation> {
  const { vm } = command;
  const { actions, vmState } = EFFECTS[kind];
  // The record first: a server read before the command arrived would look like a failure.
  const trace = await findTrace(session, command, serverId, actions);
  const server = await findServer(session, serverId);
  if (!server) return kind === 'delete' ? { state: 'succeeded' } : deletedMeanwhile(command);
  if (trace && server.task) return stillWorking(session, server, 0.5);
  if (trace?.action.action === 'shelve' && !trace.successor && server.vmState === 'shelved') {
    // This cloud keeps shelved servers on their hosts for a while.
    await nullOn([409], session.write(serverAction(server, { shelveOffload: null })));
    return stillWorking(session, server, 0.8);
  }

  const report = await reportOn(session, server, vm);
  if (server.vmState === vmState && !server.task) {
    return kind === 'delete' ? { state: 'succeeded' } : { state: 'succeeded', report };
  }
  if (!trace) return withoutTrace(command, report);
  const reason = await reasonFor(session, server, trace.action);
  if (reason === null) return { state: 'running', progress: 0.9 };
  const standing = report.cloudState ?? report.state;
  const error = `Nova took the command to ${kind} ${vm.name}, but it is ${standing}.${reason}`;
  return { state: 'failed', error, report };
}
