import type { Allocation, RequestState } from '@/lib/model/allocation';
import { storedAllocation } from './stored';
import type { FoundRequest } from './visibility';

/** It has no field for what the cloud said, which may name hosts. */
export interface RequestSummary {
  id: string;
  version: number;
  cluster: string;
  project: string;
  isFirst: boolean;
  state: RequestState;
  requested: Allocation;
  justification: string;
  requestedBy: string;
  submittedAt: Date;
  granted: Allocation | null;
  /** The reviewer's question, or the reason for the decision. */
  reason: string | null;
  decidedBy: string | null;
  decidedAt: Date | null;
  /** How far an approval has got. `scheduled` waits for its start date. */
  application: 'scheduled' | 'applying' | 'delayed' | 'applied' | 'superseded' | null;
}

export function summariseRequest(request: FoundRequest): RequestSummary {
  return {
    id: request.id,
    version: request.version,
    cluster: request.cluster,
    isFirst: request.isFirst,
    state: request.state,
    justification: request.justification,
    requestedBy: request.requestedBy,
    submittedAt: request.submittedAt,
    reason: request.reason,
    decidedBy: request.decidedBy,
    decidedAt: request.decidedAt,
    project: request.currentName ?? request.projectName,
    requested: storedAllocation(request.requested),
    granted: request.granted === null ? null : storedAllocation(request.granted),
    application: progressOf(request.application),
  };
}

function progressOf(application: FoundRequest['application']): RequestSummary['application'] {
  if (!application) return null;
  const { state, error, tries, dueAt } = application;
  if (state !== 'pending') return state;
  if (error) return 'delayed';
  return tries === 0 && dueAt > new Date() ? 'scheduled' : 'applying';
}
