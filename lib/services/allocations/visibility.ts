import type { RequestStanding } from '@/lib/model/allocation';
import { notFound } from '@/lib/model/errors';
import { nameSchema } from '@/lib/model/fields';
import { may } from '@/lib/model/permissions';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type {
  AllocationRequest,
  Application,
  Prisma,
} from '@/lib/platform/database/generated/client';
import { authorise } from '../access';
import { OFFERED_CLUSTERS } from '../what-if/copies';

/* Who sees which project and request. What someone may not see answers as if it did not exist. */

export function visibleProjects(viewer: Actor): Prisma.ProjectWhereInput {
  authorise(viewer, 'self-service');
  return {
    cluster: OFFERED_CLUSTERS,
    ...(!may(viewer, 'see-projects') && { members: { some: { userId: viewer.id } } }),
  };
}

/** Once a first project exists, its members see its requests, and whoever has left it does not. */
function unmadeProjects({ id }: Actor): Prisma.AllocationRequestWhereInput {
  return { isFirst: true, requesterId: id, NOT: { application: { state: 'applied' } } };
}

/** The projects that someone belongs to, or has asked to have made. */
export async function ownProjectKeys(tx: Transaction, viewer: Actor): Promise<string[]> {
  const joined = await tx.project.findMany({
    where: { members: { some: { userId: viewer.id } } },
    select: { key: true },
  });
  const askedFor = await tx.allocationRequest.findMany({
    where: unmadeProjects(viewer),
    select: { projectKey: true },
  });
  return [...joined.map(({ key }) => key), ...askedFor.map(({ projectKey }) => projectKey)];
}

export interface FoundProject {
  key: string;
  clusterId: string;
  /** The viewer is an administrator, or one of its managers. */
  mayRequest: boolean;
}

export async function findProject(
  tx: Transaction,
  viewer: Actor,
  cluster: string,
  name: string,
): Promise<FoundProject> {
  const isPossible = [cluster, name].every((each) => nameSchema.safeParse(each).success);
  const project = isPossible
    ? await tx.project.findFirst({
        where: { AND: [visibleProjects(viewer), { name, cluster: { name: cluster } }] },
        select: {
          key: true,
          clusterId: true,
          members: { where: { userId: viewer.id, isManager: true } },
        },
      })
    : null;
  if (!project) throw notFound('That project');
  const { key, clusterId, members } = project;
  const isManager = members.length > 0 && may(viewer, 'file-requests');
  return { key, clusterId, mayRequest: may(viewer, 'configure') || isManager };
}

export interface FoundRequest extends AllocationRequest, RequestStanding {
  cluster: string;
  application: Application | null;
  /** Its project's name now. Null if that does not exist yet, or any more. */
  currentName: string | null;
}

export async function findRequests(
  tx: Transaction,
  viewer: Actor,
  where: Prisma.AllocationRequestWhereInput,
  take?: number,
): Promise<FoundRequest[]> {
  authorise(viewer, 'self-service');
  const memberships = await tx.projectMember.findMany({
    where: { userId: viewer.id },
    select: { isManager: true, project: { select: { key: true } } },
  });
  const manages = new Map(memberships.map(({ project, isManager }) => [project.key, isManager]));
  const own = { OR: [{ projectKey: { in: [...manages.keys()] } }, unmadeProjects(viewer)] };
  const rows = await tx.allocationRequest.findMany({
    where: { AND: [where, may(viewer, 'see-projects') ? {} : own] },
    include: { application: true, cluster: { select: { name: true } } },
    orderBy: { submittedAt: 'desc' },
    take,
  });
  const projects = await tx.project.findMany({
    where: { key: { in: rows.map(({ projectKey }) => projectKey) } },
    select: { key: true, name: true },
  });
  const names = new Map(projects.map(({ key, name }) => [key, name]));
  return rows.map((row) => ({
    ...row,
    cluster: row.cluster.name,
    currentName: names.get(row.projectKey) ?? null,
    isOwn: row.authorIds.includes(viewer.id) || manages.has(row.projectKey),
    mayEdit:
      may(viewer, 'configure') ||
      (row.isFirst ? row.requesterId === viewer.id : manages.get(row.projectKey) === true),
  }));
}

export async function findRequest(
  tx: Transaction,
  viewer: Actor,
  id: string,
): Promise<FoundRequest> {
  const [request] = nameSchema.safeParse(id).success ? await findRequests(tx, viewer, { id }) : [];
  if (!request) throw notFound('That request');
  return request;
}
