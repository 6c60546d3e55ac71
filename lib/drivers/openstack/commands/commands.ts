import type { Command, Driver, Observation } from '@/lib/drivers/driver';
import { afterSending, beforeSending } from '@/lib/drivers/http/failures';
import { OPERATION_KEY } from '@/lib/drivers/marks';
import { checkStillDue } from '@/lib/drivers/patience';
import { conflict } from '@/lib/model/errors';
import { findServer } from '../api/servers';
import type { NovaWrite, Session } from '../api/session';
import { observeCreate, sendCreate } from './create';
import { evacuationRequest, observeEvacuation } from './evacuate';
import { abortMigration, asRefusedMove, migrationRequest, observeMigration } from './migrate';
import { observePower, powerRequest } from './power';
import { answerRequest, observeAnswer, observeResize, resizeRequest } from './resize';
import { whyMemberWaits } from './stale-members';

const NO_REPIN = 'Nova chooses the pins itself.';

export function serverCommands(
  session: Session,
): Pick<Driver, 'whyWait' | 'send' | 'observe' | 'abort'> {
  /** Null when there is nothing to do. */
  async function prepare(command: Command): Promise<NovaWrite | null> {
    const { kind, vm } = command;
    const server = vm.cloudId ? await findServer(session, vm.cloudId) : null;
    if (!server && kind === 'delete') return null;
    if (!server) throw conflict(`${vm.name} does not exist in the cloud.`);
    if (kind === 'migrate') return migrationRequest(command, server);
    if (kind === 'evacuate') return evacuationRequest(session, command, server);
    if (kind === 'resize') return resizeRequest(session, command, server);
    if (kind === 'confirm' || kind === 'revert') return answerRequest(command, kind, server);
    if (kind === 'repin') throw conflict(NO_REPIN);
    return powerRequest(session, command, kind, server);
  }

  async function observe(command: Command): Promise<Observation> {
    const { kind, vm } = command;
    if (await isCreate(command)) return observeCreate(session, command);
    if (!vm.cloudId) {
      if (kind === 'delete') return { state: 'succeeded' };
      return { state: 'failed', error: `${vm.name} does not exist in the cloud.` };
    }
    if (kind === 'migrate') return observeMigration(session, command, vm.cloudId);
    if (kind === 'evacuate') return observeEvacuation(session, command, vm.cloudId);
    if (kind === 'resize') return observeResize(session, command, vm.cloudId);
    if (kind === 'confirm' || kind === 'revert')
      return observeAnswer(session, command, kind, vm.cloudId);
    if (kind === 'repin') return { state: 'failed', error: NO_REPIN };
    return observePower(session, command, kind, vm.cloudId);
  }

  /** A read may have given the VM its id while it was being created. */
  async function isCreate({ kind, vm, receipt, operationId }: Command): Promise<boolean> {
    if (kind !== 'start') return false;
    if (!vm.cloudId || receipt) return !vm.cloudId || receipt === vm.cloudId;
    return (await findServer(session, vm.cloudId))?.metadata[OPERATION_KEY] === operationId;
  }

  return {
    whyWait: (command) => whyMemberWaits(session, command),

    async send(command) {
      if (command.kind === 'start' && !command.vm.cloudId) return sendCreate(session, command);
      const request = await beforeSending(() => prepare(command));
      if (!request) return null;
      checkStillDue(command);
      const reply = await session.write(request).catch((error) => {
        throw command.kind === 'migrate' ? asRefusedMove(error) : error;
      });
      return reply.header('x-openstack-request-id') ?? null;
    },

    observe: (command) => afterSending(() => observe(command)),

    async abort(command) {
      const { cloudId } = command.vm;
      if (command.kind !== 'migrate' || !cloudId) return;
      await afterSending(() => abortMigration(session, command, cloudId));
    },
  };
}
