import { type Allocation, allocationOf, classesBeyond, withChanges } from '@/lib/model/allocation';
import { type Project, projectSchema } from '@/lib/model/cluster';
import { conflict, isHeadroomError } from '@/lib/model/errors';
import { requestPath } from '@/lib/model/paths';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { AllocationRequest, Application } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise, SYSTEM } from '../access';
import { wordsOf } from '../connections/cloud-of';
import { managersOf, notify, whoMay } from '../notifications/notify';
import { catalogOf, hasCloudCatalog } from '../operations/driver-of';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { readCluster } from '../store/read-cluster';
import { queueSync } from '../sync/request';
import { flavorAccessOf, withAccess } from './flavor-access';
import { recordEvent } from './history';
import { storedAllocation } from './stored';
import { termsOf } from './terms';

/* Approved and applied are separate facts: an approval may wait for its date, or for the cloud. */

type Work = Application & { request: AllocationRequest | null };

const RETRY_MINUTES = { first: 2, longest: 60 };

/** An approval takes the place of any earlier one for the project that is not yet in force. */
export async function queueApproval(change: ClusterChange, requestId: string): Promise<void> {
  const { tx, row } = change;
  const { projectKey, granted } = await tx.allocationRequest.findUniqueOrThrow({
    where: { id: requestId },
  });
  await tx.application.updateMany({
    where: { projectKey, state: 'pending', requestId: { not: null } },
    data: { state: 'superseded' },
  });
  const dueAt = new Date(storedAllocation(granted).startsOn ?? 0);
  const work = await tx.application.create({
    data: { clusterId: row.id, projectKey, requestId, dueAt },
    include: { request: true },
  });
  if (dueAt > new Date()) return;
  if (hasCloudCatalog(change)) await runtime().jobs.enqueue(tx, 'apply-allocations', {});
  else await putInForce(change, work, undefined);
}

/** After a project's terms were set directly, a waiting approval and the cloud have to follow. */
export async function followDecision(
  change: ClusterChange,
  projectKey: string,
  before: Allocation,
  after: Allocation,
): Promise<void> {
  const { tx, row } = change;

  const waiting = await tx.application.findFirst({
    where: { projectKey, state: 'pending', requestId: { not: null } },
    include: { request: true },
  });
  if (waiting?.request) {
    const amended = withChanges(termsOf(waiting.request, waiting), before, after);
    await tx.application.update({ where: { id: waiting.id }, data: { amended } });
  }

  if (!hasCloudCatalog(change) || before.classes.join() === after.classes.join()) return;
  const revokedClasses = classesBeyond(before, after);
  await tx.application.create({
    data: { clusterId: row.id, projectKey, revokedClasses, dueAt: new Date(0) },
  });
  await runtime().jobs.enqueue(tx, 'apply-allocations', {});
}

export async function retryApplication(actor: Actor, id: string): Promise<void> {
  authorise(actor, 'decide-requests');
  const { db, jobs } = runtime();
  // Without an error it is waiting for its date, or is being tried now.
  const { count } = await db.application.updateMany({
    where: { id, state: 'pending', error: { not: null } },
    data: { dueAt: new Date(0) },
  });
  if (count === 0) throw conflict('There is no failed try to repeat.');
  await jobs.enqueue(db, 'apply-allocations', {});
}

export async function applyDue(): Promise<void> {
  const { db } = runtime();
  const due = await db.application.findMany({
    where: { state: 'pending', dueAt: { lte: new Date() } },
    include: { request: true },
  });
  for (const work of due) {
    const waitMinutes = Math.min(RETRY_MINUTES.first * 2 ** work.tries, RETRY_MINUTES.longest);
    const { count } = await db.application.updateMany({
      where: { id: work.id, state: 'pending', tries: work.tries },
      data: {
        tries: work.tries + 1,
        dueAt: new Date(Date.now() + 60_000 * waitMinutes),
        error: null,
      },
    });
    if (count > 0) await apply(work).catch((error) => recordFailure(work, error));
  }
}

async function apply(work: Work): Promise<void> {
  const cluster = await readCluster({ id: work.clusterId });
  const project = await projectAfter(runtime().db, cluster.state, work);
  let cloudId: string | undefined;
  if (project && hasCloudCatalog(cluster)) {
    const catalog = await catalogOf(cluster);
    cloudId = await catalog?.saveProject({
      project,
      mark: work.projectKey,
      setsQuota: work.request !== null,
      ...flavorAccessOf(cluster.state, project, work.revokedClasses),
    });
  }
  await changeCluster(SYSTEM, 'configure', { id: work.clusterId }, async (change) => {
    if (await change.tx.application.count({ where: { id: work.id, state: 'pending' } })) {
      await putInForce(change, work, cloudId);
    }
    if (hasCloudCatalog(change)) await queueSync(change.tx, work.clusterId, 'changes');
  });
}

/** Null for a project that has been deleted. */
async function projectAfter(
  tx: Transaction,
  state: ClusterState,
  { id, projectKey, request }: Work,
): Promise<Project | null> {
  const row = await tx.project.findFirst({ where: { key: projectKey }, select: { name: true } });
  const stored = row && state.projects.get(row.name);
  const project =
    stored ?? (request?.isFirst ? projectSchema.parse({ name: request.projectName }) : null);
  if (!project || !request) return project;
  // Read afresh, since a decision may come while the cloud is being told.
  const application = await tx.application.findUniqueOrThrow({ where: { id } });
  const { quota, classes, endsOn } = termsOf(request, application);
  return { ...project, quota, classes, endsOn };
}

async function putInForce(
  change: ClusterChange,
  work: Work,
  cloudId: string | undefined,
): Promise<void> {
  const { tx, row, state } = change;
  const { id, projectKey, request } = work;
  const found = await projectAfter(tx, state, work);
  await tx.application.update({
    where: { id },
    data: { state: found ? 'applied' : 'superseded', appliedAt: found && new Date() },
  });
  if (!found) return;
  const project = cloudId ? { ...found, cloudId } : found;
  if (cloudId) await change.saveItems('flavors', withAccess(state, project, work.revokedClasses));
  if (!request) return;

  // A sync may have brought the project that we have just made in the cloud.
  const namesake = state.projects.get(project.name);
  if (request.isFirst && namesake && (!cloudId || namesake.cloudId !== cloudId)) {
    throw conflict(`Another project has taken the name ${project.name}.`);
  }
  await change.saveItems('projects', [project]);

  if (request.isFirst) {
    const where = { clusterId: row.id, name: project.name };
    await tx.project.updateMany({ where, data: { key: projectKey } });
    const users = await tx.user.findMany({ where: { id: request.requesterId } });
    await tx.projectMember.createMany({
      data: users.map((user) => ({
        clusterId: row.id,
        projectName: project.name,
        userId: user.id,
        isManager: true,
      })),
      skipDuplicates: true,
    });
  }
  await recordEvent(tx, SYSTEM, {
    projectKey,
    requestId: request.id,
    kind: 'applied',
    allocation: allocationOf(project),
  });
  await change.audit('request.applied', `Applied the allocation of project ${project.name}`);
  if (work.dueAt.getTime() > 0 || cloudId) {
    const title = `The new allocation of project ${project.name} is in force`;
    await notify(tx, managersOf(projectKey), {
      title,
      text: '',
      href: requestPath(request.id),
      projectKey,
    });
  }
}

async function recordFailure({ id, request }: Work, cause: unknown): Promise<void> {
  const { db, log } = runtime();
  if (!isHeadroomError(cause)) log.warn(cause, 'An allocation could not be applied');
  const error = wordsOf(cause);
  await db.$transaction(async (tx) => {
    await tx.application.updateMany({ where: { id, state: 'pending' }, data: { error } });
    await notify(tx, whoMay('configure'), {
      about: `application ${id}`,
      title: 'An allocation could not be applied to the cloud',
      text: `${error} Headroom keeps trying.`,
      href: request ? requestPath(request.id) : '/requests',
    });
  });
}
