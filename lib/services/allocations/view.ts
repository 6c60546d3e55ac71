import { type ClassRoom, classRoom } from '@/lib/capacity/allocation/class-room';
import type { ClassUse } from '@/lib/capacity/allocation/class-use';
import {
  type Allocation,
  allocationOf,
  classesBeyond,
  OPEN_STATES,
  type RequestStanding,
} from '@/lib/model/allocation';
import { projectSchema } from '@/lib/model/cluster';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { classesOf, mayUseClass } from '@/lib/scheduler/admission';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise } from '../access';
import { hasCloudCatalog } from '../operations/driver-of';
import { type QuotaUse, usedBy } from '../project-views';
import { readCluster } from '../store/read-cluster';
import { type ClusterOffer, offerOf, promisesIn } from './clusters';
import { describeAccessChange } from './flavor-access';
import { type HistoryEntry, readHistory } from './history';
import { storedAllocation } from './stored';
import { type RequestSummary, summariseRequest } from './summary';
import { untouchedClasses } from './terms';
import { measuredUse } from './use-review';
import { type FoundRequest, findProject, findRequest, findRequests } from './visibility';

const MOST_LISTED = 2000;

/** Newest first. A tenant gets those of their own projects. */
export async function listRequests(
  actor: Actor,
  which: 'open' | 'closed' | 'all' = 'all',
): Promise<RequestSummary[]> {
  const states = { open: { in: OPEN_STATES }, closed: { notIn: OPEN_STATES }, all: undefined };
  const found = await findRequests(runtime().db, actor, { state: states[which] }, MOST_LISTED);
  return found.map(summariseRequest);
}

/** By the id of each open amendment, what its project has now of all that the request decides. */
export async function listPresentTerms(actor: Actor): Promise<Map<string, Allocation>> {
  authorise(actor, 'see-projects');
  const open = { state: { in: OPEN_STATES } };
  const terms = new Map<string, Allocation>();
  for (const request of await findRequests(runtime().db, actor, open, MOST_LISTED)) {
    const { state } = await readCluster({ id: request.clusterId });
    const project = state.projects.get(request.currentName ?? '');
    if (!project) continue;
    const classes = classesBeyond(project, { classes: untouchedClasses(state, request) });
    terms.set(request.id, { ...allocationOf(project), classes });
  }
  return terms;
}

/** The open request that stands in the way of a new one: the project's, or the actor's own for a first project. */
export async function findWaitingRequest(
  actor: Actor,
  amended: { cluster: string; name: string } | null,
): Promise<RequestSummary | null> {
  authorise(actor, 'self-service');
  const { db } = runtime();
  const rivals = amended
    ? { projectKey: (await findProject(db, actor, amended.cluster, amended.name)).key }
    : { isFirst: true, requesterId: actor.id };
  const [found] = await findRequests(db, actor, { ...rivals, state: { in: OPEN_STATES } });
  return found ? summariseRequest(found) : null;
}

/** What a request's own project sees of it, and its reviewers too. */
export interface RequestDetail extends RequestSummary, RequestStanding {
  /** Null for a project that does not exist. */
  current: Allocation | null;
  used: QuotaUse;
  offer: ClusterOffer;
  history: HistoryEntry[];
}

export async function viewRequest(actor: Actor, id: string): Promise<RequestDetail> {
  const { db } = runtime();
  const request = await findRequest(db, actor, id);
  const cluster = await readCluster({ id: request.clusterId });
  // A first request may bear the name of someone else's project.
  const project = cluster.state.projects.get(request.currentName ?? '');
  return {
    ...summariseRequest(request),
    isOwn: request.isOwn,
    mayEdit: request.mayEdit,
    current: project ? allocationOf(project) : null,
    used: usedBy(cluster.state, project?.name ?? ''),
    offer: offerOf(cluster),
    history: await readHistory(db, request.projectKey),
  };
}

/** What only reviewers see. */
export interface Appraisal {
  /** For each class that the project could then use. */
  room: ClassRoom[];
  use: ClassUse[];
  useDays: number;
  nameIsTaken: boolean;
  /** The project keeps these whatever is decided. */
  keptClasses: string[];
  /** What approving it in full would write to a connected cloud. */
  cloudChanges: string[];
  failure: { applicationId: string; error: string } | null;
}

export async function appraiseRequest(actor: Actor, id: string): Promise<Appraisal> {
  authorise(actor, 'see-projects');
  const request = await findRequest(runtime().db, actor, id);
  const { clusterId, currentName, projectName, isFirst, application } = request;
  const cluster = await readCluster({ id: clusterId });
  const { state } = cluster;
  const requested = storedAllocation(request.requested);
  const keptClasses = untouchedClasses(state, request);
  const classes = [...requested.classes, ...keptClasses];
  const asker = { ...requested, classes, name: currentName ?? '' };
  const others = (await promisesIn(cluster)).filter(({ name }) => name !== currentName);
  const usable = classesOf(state)
    .filter(({ name }) => mayUseClass(state, asker, name))
    .sort((a, b) => Number(b.needsGrant) - Number(a.needsGrant));
  const error = application?.state === 'pending' ? application.error : null;
  return {
    room: usable
      .map(({ name }) => classRoom(state, name, others, asker))
      .filter(({ name, best }) => best || asker.classes.includes(name)),
    use: currentName === null ? [] : await measuredUse(cluster, currentName),
    useDays: state.settings.useReview.days,
    nameIsTaken: isFirst && currentName === null && state.projects.has(projectName),
    keptClasses,
    cloudChanges: hasCloudCatalog(cluster) ? describeApproval(state, request, classes) : [],
    failure: application && error ? { applicationId: application.id, error } : null,
  };
}

function describeApproval(
  state: ClusterState,
  { currentName, projectName }: FoundRequest,
  classes: string[],
): string[] {
  const name = currentName ?? projectName;
  return [
    currentName === null
      ? 'The project is created there, with this quota of VMs, vCPUs and memory. An administrator must then give its people roles in Keystone.'
      : "The project's quota of VMs, vCPUs and memory is set there.",
    ...describeAccessChange(state, projectSchema.parse({ name, classes })),
  ];
}

export interface FailedApplication {
  id: string;
  requestId: string | null;
  project: string;
  error: string;
}

export async function listFailedApplications(actor: Actor): Promise<FailedApplication[]> {
  authorise(actor, 'see-projects');
  return runtime().db.$queryRaw`
    SELECT a.id, a."requestId", a.error, coalesce(p.name, r."projectName", '') AS project
    FROM "Application" a
    LEFT JOIN "Project" p ON p.key = a."projectKey"
    LEFT JOIN "AllocationRequest" r ON r.id = a."requestId"
    WHERE a.state = 'pending' AND a.error IS NOT NULL`;
}
