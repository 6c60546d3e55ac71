import { Badge, type BadgeTone } from '@/components/ui/layout';
import { REQUEST_STATE_LABELS, type RequestState } from '@/lib/model/allocation';
import type { RequestSummary } from '@/lib/services/allocations/summary';

const TONES: Record<RequestState, BadgeTone> = {
  submitted: 'accent',
  questioned: 'warn',
  approved: 'good',
  declined: 'bad',
  withdrawn: 'plain',
};

const APPLICATIONS: Record<
  NonNullable<RequestSummary['application']>,
  { label: string; tone: BadgeTone }
> = {
  scheduled: { label: 'Waits for its start date', tone: 'plain' },
  applying: { label: 'Being applied', tone: 'accent' },
  delayed: { label: 'Not applied yet', tone: 'warn' },
  applied: { label: 'Applied', tone: 'good' },
  superseded: { label: 'Never applied', tone: 'plain' },
};

export function statusText({ state, application }: RequestSummary): string {
  return [REQUEST_STATE_LABELS[state], application && APPLICATIONS[application].label]
    .filter(Boolean)
    .join(', ');
}

export function RequestStatus({ request: { state, application } }: { request: RequestSummary }) {
  return (
    <span className="inline-flex flex-wrap gap-1">
      <Badge tone={TONES[state]}>{REQUEST_STATE_LABELS[state]}</Badge>
      {application && (
        <Badge tone={APPLICATIONS[application].tone}>{APPLICATIONS[application].label}</Badge>
      )}
    </span>
  );
}
