import { randomUUID } from 'node:crypto';
import type { Observation } from '@/lib/drivers/driver';
import { DISABLED_REASONS } from '@/lib/drivers/marks';
import { conflict, isHeadroomError } from '@/lib/model/errors';
import { type Host, type HostStatus, type RequestedStatus, withStatus } from '@/lib/model/host';
import { HOST_STEPS, type HostStepKind, STEPS } from '@/lib/model/steps';
import type { Actor } from '@/lib/model/user';
import { count } from '@/lib/model/words';
import type { Operation } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { wordsOf } from '../connections/cloud-of';
import { refuseToReopen } from '../plans/in-progress';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { type ClusterKey, readCluster } from '../store/read-cluster';
import { queueSync } from '../sync/request';
import { actOnHost } from './acts';
import { LONGEST_SILENCE_MS } from './ask-cloud';
import { cloudPlatformOf, driverOf, isConnected, requireActions } from './driver-of';
import { type Ending, recordEnding } from './finish';

const KINDS: Record<RequestedStatus, HostStepKind> = {
  enabled: 'enable',
  maintenance: 'maintenance',
  standby: 'standby',
  down: 'fence',
};

/**
 * Has the cloud change a host's status, and gives the status that is then in force. A cloud answers
 * this at once, so the caller sends the operation, and its job acts only if the caller has died.
 * `reason` is what the cloud is to show for a host in maintenance.
 */
export async function setHostStatus(
  actor: Actor,
  key: ClusterKey,
  name: string,
  wanted: RequestedStatus,
  reason?: string,
): Promise<HostStatus> {
  const kind = KINDS[wanted];
  const { before, operation } = await changeCluster(actor, 'operate', key, async (change) => ({
    before: change.state.host(name).spec.status,
    operation: await beginHostStep(change, kind, name, reason),
  }));
  if (!operation) return before;
  const finish = (ending: Ending, status: HostStatus) =>
    changeCluster(actor, 'operate', key, async (change) => {
      if (await recordEnding(change, operation, {}, ending))
        await recordStatus(change, name, status);
    });

  let status: HostStatus;
  try {
    const cluster = await readCluster(key);
    const { maintenanceReason } = cluster.state.host(name).spec;
    status = await (await driverOf(cluster)).setHostStatus(name, wanted, maintenanceReason);
  } catch (error) {
    // Only a refusal proves that the host is as it was.
    if (isHeadroomError(error)) {
      await finish({ state: 'failed', error: error.message }, before);
      throw error;
    }
    await leaveToSync(operation, wordsOf(error));
    throw conflict(`${wordsOf(error)} The next sync shows whether ${name} has changed.`);
  }
  await finish(endingOf(kind, name, status), status);
  return status;
}

export function endingOf(kind: HostStepKind, host: string, status: HostStatus | undefined): Ending {
  if (status && HOST_STEPS[kind].tookEffect(status)) return { state: 'succeeded' };
  return { state: 'failed', error: `In the cloud, ${host} is ${status ?? 'gone'}.` };
}

/** Null where there is nothing to send yet. */
async function beginHostStep(
  change: ClusterChange,
  kind: HostStepKind,
  name: string,
  reason: string | undefined,
): Promise<Operation | null> {
  const { tx, row, state, actor } = change;
  const { status, claimsHost } = HOST_STEPS[kind];
  requireActions(change);
  await refuseToReopen(tx, change, name, status);
  const hasVms = state.host(name).holdings.size > 0;
  if (kind === 'maintenance' && hasVms && cloudPlatformOf(change)?.closesOnlyEmptyHosts)
    return null;

  // Nobody is asked to approve what changes nothing. A real cloud may have changed since it was read.
  const isRepeated = kind === 'enable' && isPlainlyEnabled(state.host(name).spec);
  if (isRepeated && row.requiresApproval && !isConnected(change)) return null;

  const facts = { vmName: null, sourceHost: null, targetHost: name, cold: false, flavorName: null };
  const title = kind === 'fence' ? `Confirm that ${name} is off` : STEPS[kind].describe(facts);
  change.acts.push(actOnHost(state, name, status, title));

  const onHost = { clusterId: row.id, vmId: null, targetHost: name };
  const busy = await tx.operation.findFirst({ where: { ...onHost, finishedAt: null } });
  if (busy?.outcomeUnknown) await recordEnding(change, busy, {}, { state: 'cancelled' });
  // The command may be repeated, and two starts may need the same host.
  else if (busy?.kind === kind) return busy;
  else if (busy) throw conflict(`${name} is ${STEPS[busy.kind].inProgress}.`);

  if (claimsHost) await recordStatus(change, name, status);
  // Before it is sent, or a read could take the host for one that someone else has disabled.
  const { spec } = state.host(name);
  const isOnlyRecord = kind === 'maintenance' && !state.platform.hasScheduler;
  const maintenanceReason =
    reason ?? (isOnlyRecord ? (spec.maintenanceReason ?? DISABLED_REASONS.maintenance) : undefined);
  if (maintenanceReason !== undefined)
    await change.saveItems('hosts', [{ ...spec, maintenanceReason }]);
  const id = randomUUID();
  const job = { operationId: id, attempt: 0 };
  await runtime().jobs.enqueue(tx, 'advance-operation', job, LONGEST_SILENCE_MS);
  const sending = { state: 'sending', sentAt: new Date(), requestedBy: actor.email } as const;
  return tx.operation.create({ data: { id, kind, memoryMiB: 0, ...onHost, ...sending } });
}

function isPlainlyEnabled({ status, fence }: Host): boolean {
  return status === 'enabled' && !fence;
}

/** For an operation whose sender has died. A real cloud is read, and never told again. */
export async function recoverHostStep(
  operation: Operation & { kind: HostStepKind; targetHost: string },
): Promise<void> {
  const { clusterId, kind, targetHost, requestedBy, outcomeUnknown } = operation;
  const key = { id: clusterId };
  if (outcomeUnknown) return;
  if (isConnected(await readCluster(key)))
    return leaveToSync(operation, 'Headroom stopped before the cloud had answered.');
  await setHostStatus({ ...SYSTEM, email: requestedBy }, key, targetHost, HOST_STEPS[kind].status);
}

function leaveToSync({ id, clusterId }: Operation, error: string): Promise<void> {
  return runtime().db.$transaction(async (tx) => {
    await tx.operation.updateMany({
      where: { id, finishedAt: null },
      data: { error, outcomeUnknown: true, settleRequested: true },
    });
    await queueSync(tx, clusterId, 'full');
  });
}

async function recordStatus(
  change: ClusterChange,
  name: string,
  status: HostStatus,
): Promise<void> {
  const { spec, holdings } = change.state.host(name);
  if (spec.status === status) return;
  if (status === 'standby' && holdings.size > 0) {
    throw conflict(`${name} still has ${count(holdings.size, 'VM')}, so it stays on.`);
  }
  await change.saveItems('hosts', [withStatus(spec, status)]);
  await change.audit('host.status', `Host ${name} went from ${spec.status} to ${status}`);
}

export const BOOT_MINUTES = 15;

/** Powers on the host of a start that needs one on standby. Undefined once the start may be sent. */
export async function awaitPower(operation: Operation): Promise<Observation | undefined> {
  const { state, kind, targetHost, clusterId, requestedBy, createdAt } = operation;
  if (state !== 'queued' || kind !== 'start' || targetHost === null) return undefined;
  const key = { id: clusterId };
  let status = (await readCluster(key)).state.findHost(targetHost)?.spec.status;
  if (status !== 'standby' && status !== 'down') return undefined;
  if (Date.now() - createdAt.getTime() > BOOT_MINUTES * 60_000) {
    return { state: 'failed', error: `${targetHost} did not come up in ${BOOT_MINUTES} minutes.` };
  }

  try {
    const actor = { ...SYSTEM, email: requestedBy };
    if (status === 'standby') status = await setHostStatus(actor, key, targetHost, 'enabled');
  } catch (error) {
    if (!isHeadroomError(error)) throw error;
    return { state: 'failed', error: `${targetHost} could not be powered on. ${error.message}` };
  }
  return status === 'down' ? { state: 'running', progress: 0 } : undefined;
}
