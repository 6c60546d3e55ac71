import { type Command, type Driver, type Observation, refusalIn } from '@/lib/drivers/driver';
import { isHeadroomError } from '@/lib/model/errors';
import type { RefusalScope } from '@/lib/model/refused-move';
import { isOnVm } from '@/lib/model/steps';
import type { Operation } from '@/lib/platform/database/generated/client';
import { waitAtMost } from '@/lib/platform/patience';
import { runtime, sharedValue } from '@/lib/platform/runtime';
import { AUTOMATIC_MODE, SYSTEM } from '../access';
import { wordsOf } from '../connections/cloud-of';
import { renewReserves } from '../enforcement/apply';
import { mayStillAct } from '../plans/holds';
import { changeCluster } from '../store/cluster-change';
import { readCluster } from '../store/read-cluster';
import { whyNotFenced } from './begin';
import { requestCancel } from './cancel';
import { driverOf } from './driver-of';
import { finishOperation } from './finish';
import { tuningOf } from './tuning-of';

/** After this the operation says that the cloud is slow, and its job makes way for others. */
const PATIENCE_MS = 12_000;
export const CLOUD_IS_SLOW = 'The cloud is slow to answer.';

/** After this long without an answer, the outcome counts as unknown. */
export const LONGEST_SILENCE_MS = 3 * 60_000;

/** `silent` is no news at all. Undefined is an operation that has just been ended. */
export type News = Observation | { state: 'silent'; error: string } | undefined;

/**
 * Sends an operation if it is queued, and asks how it is going. A call that outlasts its job goes
 * on, and the next job waits for that same call.
 */
export async function askCloud(operation: Operation): Promise<News> {
  const calls = sharedValue('cloud-calls', () => new Map<string, Promise<News>>());
  const { id } = operation;
  const call = calls.get(id) ?? sendOrLook(operation).finally(() => calls.delete(id));
  calls.set(id, call);

  return waitAtMost(PATIENCE_MS, call, (): News => ({ state: 'silent', error: CLOUD_IS_SLOW }));
}

async function sendOrLook(operation: Operation): Promise<News> {
  if (!isOnVm(operation)) return undefined;
  const cluster = await readCluster({ id: operation.clusterId });
  const { id, kind, vmId, receipt, cold, leaderId } = operation;
  const vm = cluster.state.vms.get(vmId);
  if (!vm) return undefined;
  const source = cluster.state.findHost(operation.sourceHost ?? '')?.spec;
  const isQueued = operation.state === 'queued';
  const command = {
    operationId: leaderId ?? id,
    withGroup: leaderId !== null,
    kind,
    vm,
    cold,
    receipt,
    sentAt: operation.sentAt ?? new Date(),
    fencedAt: source?.fence && new Date(source.fence.at),
    ...(isQueued &&
      !cluster.state.platform.hasScheduler && { tuning: tuningOf(cluster.state, vm) }),
  };

  if (isQueued && !mayStillAct(cluster.state, operation.requestedBy)) return callOff(operation);

  const unfenced =
    isQueued && kind === 'evacuate' && whyNotFenced(cluster.state, operation.sourceHost ?? '');
  if (unfenced) return fail(operation, 'queued', `${unfenced} Nothing was sent.`);
  let driver: Driver;
  try {
    driver = await driverOf(cluster);
  } catch (error) {
    if (!isHeadroomError(error)) throw error;
    return isQueued ? fail(operation, 'queued', error.message) : silence(error);
  }
  if (isQueued && leaderId !== null && leaderId !== id) return follow(operation, leaderId);
  // If this fails, Nova's refusal of the VM says the rest.
  if (isQueued && vm.claim)
    await renewReserves(cluster, vm.claim.host).catch((error) =>
      runtime().log.warn(`A reserve was not renewed: ${wordsOf(error)}`),
    );
  return isQueued ? send(driver, operation, command) : look(driver, operation, command);
}

async function send(driver: Driver, operation: Operation, command: Command): Promise<News> {
  const { db } = runtime();
  const { id } = operation;
  // A cloud that cannot be asked is reported by the sending itself.
  const reason = await driver.whyWait?.(command).catch(() => null);
  if (reason) return { state: 'silent', error: reason };

  // "Sending" is recorded first. After a crash the next run looks, and never sends again.
  const { count } = await db.operation.updateMany({
    where: { id, state: 'queued' },
    data: { state: 'sending', sentAt: command.sentAt },
  });
  // Another run is sending it, and may die doing so: look again rather than rely on it.
  if (count === 0) return { state: 'running', progress: 0 };

  let receipt: string | null;
  try {
    receipt = await driver.send(command);
  } catch (error) {
    return isHeadroomError(error)
      ? fail(operation, 'sending', wordsOf(error), refusalIn(error))
      : silence(error);
  }
  await db.operation.updateMany({
    where: { id, state: 'sending' },
    data: { state: 'running', receipt },
  });
  return look(driver, operation, { ...command, receipt });
}

/** A member of a group has no command of its own, and counts as sent once its leader's has been. */
async function follow(operation: Operation, leaderId: string): Promise<News> {
  const { db } = runtime();
  const { state, sentAt, receipt, error } = await db.operation.findUniqueOrThrow({
    where: { id: leaderId },
  });
  if (state === 'cancelled') return { state };
  if (state === 'failed' && !receipt) return { state, error: error ?? 'Its group did not move.' };
  if (state !== 'queued' && state !== 'sending') {
    const where = { id: operation.id, state: 'queued' } as const;
    await db.operation.updateMany({ where, data: { state: 'running', sentAt, receipt } });
  }
  return { state: 'running', progress: 0 };
}

async function look(driver: Driver, operation: Operation, command: Command): Promise<News> {
  // A cloud may refuse to abort, as near the end of a copy. That must not stop us looking.
  // Aborting one member's migration would split its group.
  if (operation.cancelRequested && !command.withGroup) {
    await driver
      .abort(command)
      .catch((error) => runtime().log.warn(`A migration was not aborted: ${wordsOf(error)}`));
  }
  return driver.observe(command).catch(silence);
}

/** Recorded here and not by the job, which may have given up waiting. */
async function fail(
  operation: Operation,
  state: Operation['state'],
  error: string,
  refusal?: RefusalScope,
): Promise<undefined> {
  await changeCluster(SYSTEM, 'operate', { id: operation.clusterId }, (change) =>
    finishOperation(change, operation, { state }, { state: 'failed', error, refusal }),
  );
}

/** A step that automatic mode queued in time may reach its turn too late. */
async function callOff(operation: Operation): Promise<undefined> {
  await changeCluster(AUTOMATIC_MODE, 'operate', { id: operation.clusterId }, (change) =>
    requestCancel(change, operation),
  );
}

function silence(error: unknown): News {
  return { state: 'silent', error: wordsOf(error) };
}
