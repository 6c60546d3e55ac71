import { type RequestAction, whyNotOnRequest } from '@/lib/model/allocation';
import { conflict, HeadroomError } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { audit } from '../audit';
import { type FoundRequest, findRequest } from './visibility';

/** A request as someone last saw it. */
export interface RequestVersion {
  id: string;
  version: number;
}

export async function requestFor(
  tx: Transaction,
  by: Actor,
  id: string,
  action: RequestAction,
): Promise<FoundRequest> {
  const request = await findRequest(tx, by, id);
  const reason = whyNotOnRequest(action, by, request);
  if (!reason) return request;
  const isMatterOfRights = whyNotOnRequest(action, by, { ...request, state: 'submitted' }) !== null;
  throw isMatterOfRights ? new HeadroomError('forbidden', reason) : conflict(reason);
}

/** Changes a request, unless someone else has since `version`. */
export async function changeRequest(
  tx: Transaction,
  by: Actor,
  request: FoundRequest,
  version: number,
  data: Prisma.AllocationRequestUpdateManyMutationInput & { state: FoundRequest['state'] },
): Promise<void> {
  const { count } = await tx.allocationRequest.updateMany({
    where: { id: request.id, version, state: request.state },
    data: { ...data, version: version + 1 },
  });
  if (count === 0) {
    throw new HeadroomError(
      'stale',
      'Someone else has changed or decided this request. Reload to see how it stands.',
    );
  }
  await audit(tx, by, {
    action: `request.${data.state}`,
    summary: `The request of project ${request.projectName} is now ${data.state}`,
    clusterName: request.cluster,
  });
}
