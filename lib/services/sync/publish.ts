import { randomUUID } from 'node:crypto';
import { withEnforcement } from '@/lib/capacity/enforcement/rules';
import { canonicalJson } from '@/lib/model/collections';
import { stale } from '@/lib/model/errors';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { readEnforcements } from '../enforcement/stored';
import { compareWith, type Differences, publish } from '../import/publish';
import { settleFromRead } from '../operations/settle';
import { endHoldsOfArrivals } from '../room/holds';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { type LoadedCluster, readCluster } from '../store/read-cluster';
import type { Lease } from './lease';
import { type Meanwhile, type Reading, readMeanwhile } from './meanwhile';
import { type Merged, mergePicture, refuseToWipe } from './merge';

interface Outcome extends Merged {
  differences: Differences;
  settling: Meanwhile['settling'];
}

/** Stores what differs, all or none. With no difference, the cluster is not even locked. */
export async function publishReading(lease: Lease, reading: Reading): Promise<void> {
  const { db } = runtime();
  const key = { id: lease.connection.clusterId };
  const seen = await readCluster(key);
  if (lease.kind !== 'trusting') refuseToWipe(seen.state, reading.picture);

  // Worked out before the lock is taken, and again under it only if the cluster has moved on.
  const early = await workOut(db, seen, lease, reading);
  if (isEmpty(early.differences) && early.after.usage.length + early.settling.length === 0) {
    await db.$transaction((tx) => recordSuccess(tx, lease, reading, early));
    return;
  }
  await changeCluster(SYSTEM, 'configure', key, async (change) => {
    const isCurrent = change.row.revision === seen.row.revision + 1;
    const outcome = isCurrent ? early : await workOut(change.tx, change, lease, reading);
    await recordSuccess(change.tx, lease, reading, outcome);
    await store(change, outcome);
  });
}

async function workOut(
  tx: Transaction,
  { row, state }: LoadedCluster,
  { connection }: Lease,
  reading: Reading,
): Promise<Outcome> {
  const meanwhile = await readMeanwhile(tx, row, reading);
  const { picture } = reading;
  // The cloud's policy replaces ours when it changes there, so that edits here last until then.
  const isNewPolicy = canonicalJson(picture.policy) !== connection.cloudPolicy;
  const merged = mergePicture(
    state,
    isNewPolicy ? picture : { ...picture, policy: null },
    meanwhile,
  );
  const { after, notes } = withEnforcement(merged.after, await readEnforcements(tx, row));
  return {
    ...merged,
    after,
    notes: [...notes, ...merged.notes],
    differences: compareWith(state, after),
    settling: meanwhile.settling,
  };
}

async function recordSuccess(
  tx: Transaction,
  lease: Lease,
  { picture, beganAt, revision }: Reading,
  { notes, passedOver }: Outcome,
): Promise<void> {
  const wasHeld = await lease.end(tx, {
    syncedAt: beganAt,
    ...(picture.hasAllVms && { fullReadAt: beganAt, fullReadRevision: revision }),
    // With the old cursor, the next read tells again what this one had to pass over.
    cursor: passedOver ? lease.connection.cursor : picture.cursor,
    cloudPolicy: canonicalJson(picture.policy),
    notes,
    error: null,
    errorCode: null,
    failures: 0,
  });
  if (!wasHeld) throw stale('The connection');
}

async function store(change: ClusterChange, outcome: Outcome): Promise<void> {
  const { tx, row } = change;
  const { after, differences, renamedProjects, settling } = outcome;
  const clusterId = row.id;
  // Members would go with a project's old name.
  const members = await tx.projectMember.findMany({
    where: { clusterId, projectName: { in: [...renamedProjects.keys()] } },
  });
  await tx.projectMember.deleteMany({
    where: {
      clusterId,
      projectName: { in: [...renamedProjects.keys(), ...outcome.reusedProjects] },
    },
  });
  const keys = await tx.project.findMany({
    where: { clusterId, name: { in: [...renamedProjects.keys()] } },
    select: { name: true, key: true },
  });
  await publish(change, after, differences);

  // Requests and history follow a project to its new name, and never stay with its old one.
  for (const name of [...renamedProjects.keys(), ...outcome.reusedProjects]) {
    await tx.project.updateMany({ where: { clusterId, name }, data: { key: randomUUID() } });
  }
  for (const { name, key } of keys) {
    await tx.project.updateMany({
      where: { clusterId, name: renamedProjects.get(name) },
      data: { key },
    });
  }
  await tx.projectMember.createMany({
    data: members.map((member) => ({
      ...member,
      projectName: renamedProjects.get(member.projectName) ?? member.projectName,
    })),
    skipDuplicates: true,
  });

  await endHoldsOfArrivals(change, after.hosts, [
    ...differences.vms.added,
    ...differences.vms.changed,
  ]);
  for (const operation of settling) await settleFromRead(change, operation, after);
}

function isEmpty({ settingsChanged, catalog, vms }: Differences): boolean {
  const lists = [vms, ...catalog.map(({ difference }) => difference)];
  return (
    !settingsChanged &&
    lists.every(
      ({ added, changed, removed }) => added.length + changed.length + removed.length === 0,
    )
  );
}
