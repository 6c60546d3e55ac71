import { type Allocation, classesBeyond } from '@/lib/model/allocation';
import type { AllocationRequest, Application } from '@/lib/platform/database/generated/client';
import { classOf } from '@/lib/scheduler/admission';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { storedAllocation } from './stored';
import type { FoundRequest } from './visibility';

/* A decision changes only what it names, and a later one stands over an earlier. */

/** Those of a project's classes that a request's form shows. */
export function heldClassesOf(state: ClusterState, projectName: string | null): string[] {
  const classes = state.projects.get(projectName ?? '')?.classes ?? [];
  return classes.filter((name) => classOf(state, name).needsGrant);
}

/** The project's classes that a request neither asks for nor gives up. */
export function untouchedClasses(state: ClusterState, request: FoundRequest): string[] {
  const project = state.projects.get(request.currentName ?? '');
  const named = [...request.heldClasses, ...storedAllocation(request.requested).classes];
  return project ? classesBeyond(project, { classes: named }) : [];
}

/** What an approval is to put into force. */
export function termsOf({ granted }: AllocationRequest, { amended }: Application): Allocation {
  return storedAllocation(amended ?? granted);
}
