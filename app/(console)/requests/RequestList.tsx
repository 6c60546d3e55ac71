import { describeAllocation } from '@/components/allocations/words';
import { TextLink } from '@/components/ui/Button';
import { Time } from '@/components/ui/Time';
import { requestPath } from '@/lib/model/paths';
import type { RequestSummary } from '@/lib/services/allocations/summary';
import { RequestStatus } from './RequestStatus';

/** For a project's own people, who may well be on a phone. */
export function RequestList({ requests }: { requests: RequestSummary[] }) {
  return (
    <ul aria-label="Requests" className="divide-y rounded-lg border bg-surface">
      {requests.map((request) => (
        <li key={request.id} className="space-y-1 px-3 py-2.5 wrap-anywhere">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <TextLink href={requestPath(request.id)}>
              {request.isFirst ? 'New project' : 'Amendment of'} {request.project}
            </TextLink>
            <RequestStatus request={request} />
            <span className="text-xs text-muted">
              <Time at={request.decidedAt ?? request.submittedAt} />
            </span>
          </div>
          <div className="text-xs text-muted">
            {describeAllocation(request.granted ?? request.requested)}
          </div>
          {request.reason && <p className="whitespace-pre-wrap">{request.reason}</p>}
        </li>
      ))}
    </ul>
  );
}
