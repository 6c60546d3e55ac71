import { consentKeysOf } from '@/lib/capacity/enforcement/diff';
import type { Decision } from '@/lib/capacity/enforcement/proposal';
import {
  describeDrift,
  driftOf,
  ENFORCERS,
  isUndoneInCloud,
  proposeFor,
} from '@/lib/capacity/enforcement/rules';
import type { CatalogWriter } from '@/lib/drivers/cloud';
import type { CloudChange } from '@/lib/model/enforcement';
import { conflict } from '@/lib/model/errors';
import { enforcementPath } from '@/lib/model/paths';
import { count } from '@/lib/model/words';
import type { Transaction } from '@/lib/platform/database/client';
import { isConnectionLoss } from '@/lib/platform/database/connection-loss';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { ruleLabel } from '@/lib/scheduler/policy';
import { SYSTEM } from '../access';
import { audit } from '../audit';
import { wordsOf } from '../connections/cloud-of';
import { notify, whoMay } from '../notifications/notify';
import { catalogOf } from '../operations/driver-of';
import { asJson } from '../plans/stored';
import { type LoadedCluster, readCluster } from '../store/read-cluster';
import { queueSync } from '../sync/request';
import { adoptRules } from './adopt';
import { isApplicable, readEnforcements, type StoredEnforcement, subjectOf } from './stored';

/**
 * Follows a sync, in its job, so that a cluster's rules have one writer and each write follows a
 * read. It makes the changes that were approved, follows the VMs, and tells of drift.
 */
export async function applyEnforcement(clusterId: string): Promise<void> {
  const { db } = runtime();
  const connection = await db.connection.findUnique({ where: { clusterId } });
  if (!connection?.syncedAt) return;
  const cluster = await readCluster({ id: clusterId });
  const records = await readEnforcements(db, cluster.row);
  const adopted = await adoptRules(cluster, records, connection.syncedAt);
  const current = adopted > 0 ? await readEnforcements(db, cluster.row) : records;

  for (const record of Object.values(current)) {
    if (connection.syncedAt < record.changedAt) continue;
    try {
      await (record.approved.length > 0 ? applyApproved(cluster, record) : keepUp(cluster, record));
    } catch (error) {
      if (isConnectionLoss(error)) throw error;
      await recordFailure(cluster, record, wordsOf(error));
    }
  }
}

/** Writes nothing if someone has decided anew meanwhile. */
function save(
  { clusterId, rule, changedAt }: StoredEnforcement,
  data: Prisma.EnforcementUpdateManyMutationInput,
  tx: Transaction = runtime().db,
) {
  return tx.enforcement.updateMany({ where: { clusterId, rule, changedAt }, data });
}

async function writerOf(cluster: LoadedCluster): Promise<CatalogWriter> {
  const catalog = await catalogOf(cluster);
  if (!catalog) throw conflict('This cloud has no flavors to change.');
  return catalog;
}

async function applyApproved(cluster: LoadedCluster, record: StoredEnforcement): Promise<void> {
  const { rule, requestedBy } = record;
  const approved = new Set(record.approved);
  const formerRatios = [...record.decision.formerRatios];
  // A ratio that is on record and as it was has only not been reached yet, if it is approved.
  const asked: Decision = record.decision.undo
    ? record.decision
    : { ...record.decision, formerRatios: [] };
  const isCovered = (change: CloudChange) =>
    consentKeysOf(change).every((key) => approved.has(key));
  const changes = proposeFor(rule, subjectOf(cluster), asked).changes.filter(
    (change) => isApplicable(change) && (change.kind !== 'ratio' || isCovered(change)),
  );
  if (!changes.every(isCovered))
    throw conflict(
      'The cloud has changed since the review, so nothing more was applied. Review it again.',
    );

  for (const change of changes) {
    const isNew =
      change.kind === 'ratio' &&
      !formerRatios.some(({ host, ratio }) => host === change.host && ratio === change.ratio);
    if (isNew) formerRatios.push({ host: change.host, ratio: change.ratio, value: change.before });
  }
  // Before the cloud is changed, or a crash would lose what undoing needs.
  await save(record, { decision: asJson({ ...record.decision, formerRatios }) });
  const writer = await writerOf(cluster);
  for (const change of changes) await writer.apply(change);

  await runtime().db.$transaction(async (tx) => {
    await save(
      record,
      {
        approved: [],
        changedAt: new Date(),
        decision: asJson({ ...record.decision, formerRatios, classHosts: {} }),
      },
      tx,
    );
    const summary = `Made ${count(changes.length, 'change')} to the cloud for "${ruleLabel(rule)}"`;
    await audit(
      tx,
      { ...SYSTEM, email: requestedBy },
      { action: 'rule.apply', summary, clusterName: cluster.row.name },
    );
    await queueSync(tx, record.clusterId, 'changes');
  });
}

async function keepUp(cluster: LoadedCluster, record: StoredEnforcement): Promise<void> {
  const { clusterId, rule, changedAt, decision } = record;
  const proposal = proposeFor(rule, subjectOf(cluster), decision);
  const drift = driftOf(proposal, { isKeptUp: cluster.row.actionsAllowed }).length;
  if (!decision.undo && !decision.wasSeen && drift === 0)
    await save(record, { decision: asJson({ ...decision, wasSeen: true }) });
  if (!decision.undo && decision.wasSeen && drift > 0 && isUndoneInCloud(rule, subjectOf(cluster)))
    return noteUndone(cluster, record);
  if (drift > 0 !== record.isDrifting) await noteDrift(cluster, record, drift);
  if (!cluster.row.actionsAllowed) return;

  const upkeep = proposal.changes.filter(({ isUpkeep }) => isUpkeep);
  const isOver = decision.undo && drift === 0 && proposal.askingVms.length === 0;
  if (upkeep.length === 0 && !isOver && !record.error) return;
  const writer = await writerOf(cluster);
  const { prefix } = ENFORCERS[rule];
  for (const change of upkeep) await writer.apply(change);
  if (record.error && drift === 0) await save(record, { error: null });
  if (!isOver) return;
  if (prefix) await writer.forgetNames(prefix);
  await runtime().db.$transaction(async (tx) => {
    await tx.enforcement.deleteMany({ where: { clusterId, rule, changedAt } });
    await audit(tx, SYSTEM, {
      action: 'rule.remove',
      summary: `Removed the last inventories and traits of "${ruleLabel(rule)}" from the cloud`,
      clusterName: cluster.row.name,
    });
    await queueSync(tx, clusterId, 'changes');
  });
}

function tell(tx: Transaction, { row }: LoadedCluster, title: string, text: string): Promise<void> {
  return notify(tx, whoMay('configure'), {
    title: `${row.name}: ${title}`,
    text,
    href: enforcementPath(row.name),
  });
}

function noteUndone(cluster: LoadedCluster, record: StoredEnforcement): Promise<void> {
  return runtime().db.$transaction(async (tx) => {
    const decision = asJson({ ...record.decision, undo: true });
    await save(record, { decision, isDrifting: false }, tx);
    const text = `Someone has taken "${ruleLabel(record.rule)}" out of the cloud, so other clients are no longer held to it.`;
    await tell(tx, cluster, 'a rule was undone', text);
  });
}

/** Once for each time that it begins. */
function noteDrift(
  cluster: LoadedCluster,
  record: StoredEnforcement,
  drift: number,
): Promise<void> {
  return runtime().db.$transaction(async (tx) => {
    await save(record, { isDrifting: drift > 0 }, tx);
    if (drift > 0) await tell(tx, cluster, 'a rule has drifted', describeDrift(record.rule, drift));
  });
}

/** What was approved needs a new review. Upkeep is tried again after each sync, and until it works its changes count as drift. */
function recordFailure(
  cluster: LoadedCluster,
  record: StoredEnforcement,
  error: string,
): Promise<void> {
  return runtime().db.$transaction(async (tx) => {
    await save(
      record,
      { approved: [], error, ...(!record.error && { changedAt: new Date() }) },
      tx,
    );
    if (record.error) return;
    await tell(tx, cluster, `"${ruleLabel(record.rule)}" could not be applied`, error);
    await queueSync(tx, record.clusterId, 'changes');
  });
}

/**
 * Brings the reserves of one host up to date before a VM is sent there. An older VM may have left
 * it a moment ago, to make this very room.
 */
export async function renewReserves(cluster: LoadedCluster, host: string): Promise<void> {
  const { state, row } = cluster;
  const hostState = state.findHost(host);
  if (!hostState?.spec.provider?.own) return;
  const subject = { state, vms: hostState.vmIds.map((id) => state.vm(id)) };
  for (const { rule, decision, isKeptUp } of Object.values(
    await readEnforcements(runtime().db, row),
  )) {
    if (!isKeptUp || decision.undo || (rule !== 'entitlement' && rule !== 'flavor-cap')) continue;
    for (const change of proposeFor(rule, subject, decision).changes) {
      const isReserve =
        change.kind === 'inventory' && change.host === host && change.isUpkeep && change.after;
      if (isReserve) await (await writerOf(cluster)).apply(change);
    }
  }
}
