import { z } from 'zod';
import { type Allocation, allocationSchema, firstExcess, isTrial } from '@/lib/model/allocation';
import { canonicalJson } from '@/lib/model/collections';
import { conflict, invalid, parseInput } from '@/lib/model/errors';
import { nameSchema, proseSchema } from '@/lib/model/fields';
import { requestPath } from '@/lib/model/paths';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { managersOf, notify } from '../notifications/notify';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { queueApproval } from './apply';
import { checkAllocation } from './file-request';
import { recordEvent } from './history';
import { storedAllocation } from './stored';
import { untouchedClasses } from './terms';
import { changeRequest, type RequestVersion, requestFor } from './transition';
import { type FoundRequest, findRequest } from './visibility';

const reasonSchema = proseSchema.min(1, 'The project is owed a reason.');

export const decisionSchema = z.discriminatedUnion('decision', [
  z.strictObject({
    decision: z.literal('approve'),
    /** Left out, it is what was asked for. */
    allocation: allocationSchema.optional(),
    /** Another name for a first project. */
    project: nameSchema.optional(),
    reason: proseSchema.default(''),
  }),
  z.strictObject({ decision: z.literal('ask'), reason: proseSchema.min(1, 'Write the question.') }),
  z.strictObject({ decision: z.literal('decline'), reason: reasonSchema }),
]);
type Approval = Extract<z.output<typeof decisionSchema>, { decision: 'approve' }>;

export async function decideRequest(
  actor: Actor,
  seen: RequestVersion,
  input: unknown,
): Promise<void> {
  authorise(actor, 'decide-requests');
  const { db } = runtime();
  const { clusterId, requested } = await findRequest(db, actor, seen.id);
  const entered = parseInput(decisionSchema, input);
  if (entered.decision === 'approve') {
    const allocation = entered.allocation ?? storedAllocation(requested);
    await checkAllocation(clusterId, allocation, 'allocation.');
    return changeCluster(actor, 'decide-requests', { id: clusterId }, (change) =>
      approve(change, actor, seen, { ...entered, allocation }),
    );
  }

  const { decision, reason } = entered;
  await db.$transaction(async (tx) => {
    const request = await requestFor(tx, actor, seen.id, decision);
    const state = decision === 'ask' ? 'questioned' : 'declined';
    const decided = state === 'declined' && { decidedBy: actor.email, decidedAt: new Date() };
    await changeRequest(tx, actor, request, seen.version, { state, reason, ...decided });
    await recordEvent(tx, actor, {
      projectKey: request.projectKey,
      requestId: request.id,
      kind: state,
      text: reason,
    });
    await tellProject(
      tx,
      request,
      state === 'declined' ? 'was declined' : 'needs more information',
      reason,
    );
  });
}

async function approve(
  change: ClusterChange,
  by: Actor,
  { id, version }: RequestVersion,
  { allocation, reason, project }: Approval & { allocation: Allocation },
): Promise<void> {
  const { tx } = change;
  const request = await requestFor(tx, by, id, 'approve');
  const projectName = request.isFirst
    ? await freeName(change, project ?? request.projectName)
    : request.currentName;
  if (projectName === null) throw conflict('The project has been deleted. Decline the request.');
  const classes = [...allocation.classes, ...untouchedClasses(change.state, request)];
  const granted = { ...allocation, classes };
  await changeRequest(tx, by, request, version, {
    state: 'approved',
    projectName,
    granted,
    reason,
    decidedBy: by.email,
    decidedAt: new Date(),
  });

  // After the version is known to be right, so that these speak of what the reviewer saw.
  const asked = storedAllocation(request.requested);
  const excess = firstExcess(allocation, asked);
  if (excess) throw invalid('That is more than was asked for.', `allocation.${excess}`);
  const isLess =
    canonicalJson({ ...allocation, classes: new Set(allocation.classes).size }) !==
    canonicalJson({ ...asked, classes: new Set(asked.classes).size });
  if (isLess && reason === '') throw invalid('Say why it is less than was asked for.', 'reason');

  await recordEvent(tx, by, {
    projectKey: request.projectKey,
    requestId: id,
    kind: 'approved',
    text: reason,
    allocation: granted,
  });
  await tellProject(
    tx,
    { ...request, projectName },
    isLess ? 'was approved in part' : 'was approved',
    reason,
  );
  await queueApproval(change, id);
}

async function freeName({ tx, row, state }: ClusterChange, name: string): Promise<string> {
  const promised = await tx.allocationRequest.count({
    where: {
      clusterId: row.id,
      isFirst: true,
      projectName: name,
      application: { state: 'pending' },
    },
  });
  if (state.projects.has(name) || promised > 0 || isTrial(name)) {
    throw conflict(`The name ${name} is not available. Give the project another.`, 'project');
  }
  return name;
}

function tellProject(
  tx: Transaction,
  request: FoundRequest,
  outcome: string,
  text: string,
): Promise<void> {
  const { id, isFirst, requesterId, projectKey, projectName } = request;
  const whom = isFirst
    ? { id: requesterId }
    : { OR: [managersOf(projectKey), { id: requesterId, role: 'admin' as const }] };
  return notify(tx, whom, {
    title: `The request for project ${projectName} ${outcome}`,
    text,
    href: requestPath(id),
    projectKey,
  });
}
