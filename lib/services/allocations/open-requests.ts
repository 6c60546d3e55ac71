import {
  type Allocation,
  allocationOf,
  classesBeyond,
  followingUnasked,
  OPEN_STATES,
} from '@/lib/model/allocation';
import type { Project } from '@/lib/model/cluster';
import { isSame } from '@/lib/model/collections';
import type { Transaction } from '@/lib/platform/database/client';
import { SYSTEM } from '../access';
import type { LockedCluster } from '../store/read-cluster';
import { recordEvent } from './history';
import { storedAllocation } from './stored';

/* A request states a whole allocation. What it only repeats must not undo a change made while it waits. */

const FOLLOWS =
  'The project has changed. What this request had left as it was follows that change.';

/** Every write of a project passes here, so it does not matter who changed it. */
export async function followInOpenRequests(
  { tx, row, state }: LockedCluster,
  saved: Project[],
): Promise<void> {
  const open = await tx.allocationRequest.findMany({
    where: { clusterId: row.id, isFirst: false, state: { in: OPEN_STATES } },
    select: { projectKey: true },
  });
  if (open.length === 0) return;
  const projects = await tx.project.findMany({
    where: { key: { in: open.map(({ projectKey }) => projectKey) } },
    select: { key: true, name: true },
  });

  for (const { key, name } of projects) {
    const before = state.projects.get(name);
    const after = before && saved.find((each) => isSameProject(before, each));
    if (before && after) await follow(tx, key, allocationOf(before), allocationOf(after));
  }
}

/** A cloud may rename a project, or give its name to another. */
function isSameProject(a: Project, b: Project): boolean {
  return a.cloudId && b.cloudId ? a.cloudId === b.cloudId : a.name === b.name;
}

/** The new version also refuses a decision from a page that shows the project as it was. */
async function follow(
  tx: Transaction,
  projectKey: string,
  before: Allocation,
  after: Allocation,
): Promise<void> {
  if (isSame(before, after)) return;
  // Written first, so that a revision cannot come between reading it and changing it.
  const [request] = await tx.allocationRequest.updateManyAndReturn({
    where: { projectKey, state: { in: OPEN_STATES } },
    data: { version: { increment: 1 } },
  });
  if (!request) return;
  const asked = storedAllocation(request.requested);
  const requested = followingUnasked(asked, before, after);
  const lost = classesBeyond(before, after);
  const heldClasses = request.heldClasses.filter((name) => !lost.includes(name));
  await tx.allocationRequest.update({
    where: { id: request.id },
    data: { requested, heldClasses },
  });
  if (isSame(asked, requested)) return;
  const event = { projectKey, requestId: request.id, text: FOLLOWS, allocation: requested };
  await recordEvent(tx, SYSTEM, { ...event, kind: 'revised' });
}
