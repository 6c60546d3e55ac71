import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { type Allocation, allocationOf, allocationSchema, isTrial } from '@/lib/model/allocation';
import { canonicalJson, isSame } from '@/lib/model/collections';
import { dateOf } from '@/lib/model/dates';
import { conflict, HeadroomError, invalid, notFound, parseInput } from '@/lib/model/errors';
import { nameSchema, proseSchema } from '@/lib/model/fields';
import { requestPath } from '@/lib/model/paths';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { classOf } from '@/lib/scheduler/admission';
import { authorise } from '../access';
import { audit } from '../audit';
import { notify } from '../notifications/notify';
import { readCluster } from '../store/read-cluster';
import { OFFERED_CLUSTERS } from '../what-if/copies';
import { recordEvent } from './history';
import { storedAllocation } from './stored';
import { heldClassesOf } from './terms';
import { changeRequest, type RequestVersion, requestFor } from './transition';
import { findProject, findRequest } from './visibility';

const askedSchema = z.strictObject({
  allocation: allocationSchema,
  justification: proseSchema.min(1, 'Say why the project needs this.'),
});

export const revisionSchema = askedSchema.extend({
  answer: proseSchema.min(1, 'Write your answer.').optional().describe("To a reviewer's question."),
});

export const newRequestSchema = askedSchema.extend({
  cluster: nameSchema,
  project: nameSchema,
  /** Asks for a project that does not exist yet, under the name `project`. */
  isFirst: z.boolean().default(false),
});

/** A project's manager asks for an amendment, and anyone for a first project. Gives the request's id. */
export async function fileRequest(actor: Actor, input: unknown, at = new Date()): Promise<string> {
  authorise(actor, 'file-requests');
  const { db } = runtime();
  const { cluster, project, isFirst, allocation, justification } = parseInput(
    newRequestSchema,
    input,
  );
  const { key, clusterId } = isFirst
    ? await newProject(cluster, project)
    : await ownProject(actor, cluster, project);
  await checkAllocation(clusterId, allocation, 'allocation.');
  const { state } = await readCluster({ id: clusterId });
  const heldClasses = heldClassesOf(state, isFirst ? null : project);
  const present = isFirst ? undefined : state.projects.get(project);
  const sorted = (terms: Allocation) => ({ ...terms, classes: terms.classes.toSorted() });
  if (
    present &&
    isSame(sorted(allocation), sorted({ ...allocationOf(present), classes: heldClasses }))
  )
    throw invalid('That is what the project has now. Change what it needs.');

  return db.$transaction(async (tx) => {
    const [created] = await tx.allocationRequest.createManyAndReturn({
      data: {
        clusterId,
        projectKey: key,
        projectName: project,
        isFirst,
        requested: allocation,
        heldClasses,
        justification,
        requesterId: actor.id,
        requestedBy: actor.email,
        authorIds: [actor.id],
        submittedAt: at,
      },
      skipDuplicates: true,
    });
    if (!created) {
      throw conflict(
        `${isFirst ? 'You already have a request for a new project' : 'This project already has a request'} waiting. Change or withdraw that one.`,
      );
    }
    await recordEvent(tx, actor, {
      projectKey: key,
      requestId: created.id,
      kind: 'submitted',
      at,
      text: justification,
      allocation,
    });
    await audit(tx, actor, {
      action: 'request.submitted',
      summary: `Asked for project ${project}`,
      clusterName: cluster,
    });
    await tellReviewers(tx, actor, created, `New request for project ${project}`, justification);
    return created.id;
  });
}

/** Whether the name is taken is for the reviewer to see: it would tell of another's project. */
async function newProject(
  cluster: string,
  name: string,
): Promise<{ key: string; clusterId: string }> {
  if (isTrial(name)) throw invalid('Names that start with pt- are for trial projects.', 'project');
  const found = await runtime().db.cluster.findFirst({
    where: { ...OFFERED_CLUSTERS, name: cluster },
    select: { id: true },
  });
  if (!found) throw notFound('That cluster');
  return { key: randomUUID(), clusterId: found.id };
}

async function ownProject(
  by: Actor,
  cluster: string,
  name: string,
): Promise<{ key: string; clusterId: string }> {
  const project = await findProject(runtime().db, by, cluster, name);
  if (!project.mayRequest)
    throw new HeadroomError('forbidden', "Only the project's managers may ask for more.");
  return project;
}

export async function checkAllocation(
  clusterId: string,
  { classes, endsOn }: Allocation,
  prefix = '',
): Promise<void> {
  const { state } = await readCluster({ id: clusterId });
  const unknown = classes.find((name) => !classOf(state, name).needsGrant);
  if (unknown)
    throw invalid(`No class named ${unknown} is granted on request.`, `${prefix}classes`);
  if (endsOn && endsOn < dateOf(new Date()))
    throw invalid('The end date has passed.', `${prefix}endsOn`);
}

/** Changes an open request, or answers a reviewer's question. It then waits for review again. */
export async function reviseRequest(
  actor: Actor,
  { id, version }: RequestVersion,
  input: unknown,
): Promise<void> {
  authorise(actor, 'file-requests');
  const { db } = runtime();
  const { clusterId } = await findRequest(db, actor, id);
  const { allocation, justification, answer } = parseInput(revisionSchema, input);
  await checkAllocation(clusterId, allocation, 'allocation.');

  await db.$transaction(async (tx) => {
    const request = await requestFor(tx, actor, id, 'revise');
    await changeRequest(tx, actor, request, version, {
      state: 'submitted',
      requested: allocation,
      justification,
      reason: null,
      authorIds: [...new Set([...request.authorIds, actor.id])],
      // The time that a question waited is not the reviewers'.
      ...(request.state === 'questioned' && { submittedAt: new Date() }),
    });
    const about = { projectKey: request.projectKey, requestId: id };
    const isChanged =
      justification !== request.justification ||
      canonicalJson(allocation) !== canonicalJson(storedAllocation(request.requested));
    if (isChanged || !answer)
      await recordEvent(tx, actor, { ...about, kind: 'revised', text: justification, allocation });
    if (answer) await recordEvent(tx, actor, { ...about, kind: 'answered', text: answer });
    const title = `${answer ? 'Answer' : 'Changed request'} for project ${request.projectName}`;
    await tellReviewers(tx, actor, request, title, answer ?? justification);
  });
}

export function withdrawRequest(actor: Actor, { id, version }: RequestVersion): Promise<void> {
  authorise(actor, 'file-requests');
  return runtime().db.$transaction(async (tx) => {
    const request = await requestFor(tx, actor, id, 'withdraw');
    await changeRequest(tx, actor, request, version, { state: 'withdrawn' });
    await recordEvent(tx, actor, {
      projectKey: request.projectKey,
      requestId: id,
      kind: 'withdrawn',
    });
  });
}

/** Administrators stand in where there is no other reviewer. */
async function tellReviewers(
  tx: Transaction,
  by: Actor,
  { id, projectKey }: { id: string; projectKey: string },
  title: string,
  text: string,
): Promise<void> {
  const others = { id: { not: by.id }, disabled: false };
  const hasReviewers = (await tx.user.count({ where: { ...others, role: 'reviewer' } })) > 0;
  await notify(
    tx,
    { ...others, role: hasReviewers ? 'reviewer' : 'admin' },
    { title, text: `${by.email} wrote:\n\n${text}`, href: requestPath(id), projectKey },
  );
}
