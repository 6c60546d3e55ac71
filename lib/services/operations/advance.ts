import type { Observation } from '@/lib/drivers/driver';
import type { Operation } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { changeCluster } from '../store/cluster-change';
import { readCluster } from '../store/read-cluster';
import { driverOf } from './driver-of';
import { finishOperation } from './finish';
import { awaitPower } from './wake-host';

const LOOK_AGAIN_MS = 300;

/**
 * Takes an operation one step further, and enqueues the next step or ends it.
 * A job may run twice, even at once: only one run of an attempt can write its result.
 */
export async function advanceOperation(operationId: string, attempt: number): Promise<void> {
  const operation = await runtime().db.operation.findFirst({
    where: { id: operationId, attempt, finishedAt: null },
  });
  if (!operation) return;

  const observation =
    (await awaitPredecessors(operation)) ??
    (await awaitPower(operation)) ??
    (await askCloud(operation));
  if (observation?.state === 'running') await lookAgain(operation, observation.progress);
  else if (observation?.state === 'unknown') await lookAgain(operation, operation.progress);
  else if (observation) {
    await changeCluster(SYSTEM, { id: operation.clusterId }, (change) =>
      finishOperation(change, operation, { attempt }, observation),
    );
  }
}

/** Undefined once nothing holds the operation back. */
async function awaitPredecessors({ state, waitsFor }: Operation): Promise<Observation | undefined> {
  if (state !== 'queued' || waitsFor.length === 0) return undefined;
  const pending = await runtime().db.operation.findMany({
    where: { id: { in: waitsFor }, state: { not: 'succeeded' } },
  });
  const ended = pending.find((predecessor) => predecessor.finishedAt);
  if (ended) return { state: 'failed', error: `${ended.vmName} did not give up its room.` };
  return pending.length > 0 ? { state: 'running', progress: 0 } : undefined;
}

/** Undefined when another run has ended the operation and its VM is gone. */
async function askCloud(operation: Operation): Promise<Observation | undefined> {
  const { db } = runtime();
  const { id, kind } = operation;
  const cluster = await readCluster({ id: operation.clusterId });
  const vm = cluster.state.vms.get(operation.vmId);
  if (!vm) return undefined;
  const driver = await driverOf(cluster);
  const sentAt = operation.sentAt ?? new Date();
  const command = { operationId: id, kind, vm, sentAt, receipt: operation.receipt };

  if (operation.state === 'queued') {
    // "Sending" is recorded first. After a crash the next run looks, and never sends again.
    const { count } = await db.operation.updateMany({
      where: { id, state: 'queued' },
      data: { state: 'sending', sentAt },
    });
    // Another run is sending it, and may die doing so: look again rather than rely on it.
    if (count === 0) return { state: 'running', progress: 0 };
    command.receipt = await driver.send(command);
    await db.operation.updateMany({
      where: { id, state: 'sending' },
      data: { state: 'running', receipt: command.receipt },
    });
  }
  if (operation.cancelRequested) await driver.abort(command);
  return driver.observe(command);
}

async function lookAgain({ id, attempt }: Operation, progress: number): Promise<void> {
  const { db, jobs } = runtime();
  await db.$transaction(async (tx) => {
    const { count } = await tx.operation.updateMany({
      where: { id, attempt, finishedAt: null },
      data: { attempt: attempt + 1, progress },
    });
    if (count === 0) return;
    await jobs.enqueue(
      tx,
      'advance-operation',
      { operationId: id, attempt: attempt + 1 },
      LOOK_AGAIN_MS,
    );
  });
}
