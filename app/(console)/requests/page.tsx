import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { describeAllocation, describeAmendment } from '@/components/allocations/words';
import { param, type SearchParams } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Badge, Empty, PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { type Allocation, ageOf } from '@/lib/model/allocation';
import { requestPath } from '@/lib/model/paths';
import { may } from '@/lib/model/permissions';
import { count } from '@/lib/model/words';
import type { RequestSummary } from '@/lib/services/allocations/summary';
import {
  listFailedApplications,
  listPresentTerms,
  listRequests,
} from '@/lib/services/allocations/view';
import { retryApplicationAction } from './actions';
import { RequestList, RequestStatus, statusText } from './RequestList';
import { ReviewTabs } from './ReviewTabs';

export const metadata = { title: 'Requests' };

export default async function RequestsPage({ searchParams }: PageProps) {
  const { role } = await load((actor) => actor);
  return may({ role }, 'see-projects') ? <Queue query={await searchParams} /> : <OwnRequests />;
}

async function OwnRequests() {
  const requests = await load(listRequests);
  const waiting = requests.filter(({ state }) => state === 'submitted').length;
  const questioned = requests.filter(({ state }) => state === 'questioned').length;
  const answer =
    questioned > 0
      ? `${count(questioned, 'request needs', 'requests need')} your answer.`
      : `${count(waiting, 'request is', 'requests are')} waiting for review.`;
  return (
    <>
      <PageHeader title="Requests" answer={answer}>
        <ButtonLink href="/requests/new">Request a project</ButtonLink>
      </PageHeader>
      {requests.length > 0 ? (
        <RequestList requests={requests} />
      ) : (
        <Empty
          title="There are no requests yet."
          text="A project's managers can ask for more on its page."
        />
      )}
    </>
  );
}

interface Row extends RequestSummary {
  present: Allocation | undefined;
}

const COLUMNS: Column<Row>[] = [
  {
    key: 'project',
    header: 'Project',
    value: ({ project }) => project,
    cell: ({ id, project, isFirst }) => (
      <>
        <TextLink href={requestPath(id)}>{project}</TextLink> {isFirst && <Badge>New</Badge>}
      </>
    ),
  },
  { key: 'cluster', header: 'Cluster', value: ({ cluster }) => cluster },
  {
    key: 'asks',
    header: 'Asks for',
    value: ({ present, requested }) =>
      present ? describeAmendment(present, requested) : describeAllocation(requested),
  },
  { key: 'by', header: 'By', value: ({ requestedBy }) => requestedBy },
  {
    key: 'status',
    header: 'Status',
    value: statusText,
    cell: (request) => <RequestStatus request={request} />,
  },
];

const WAITED: Column<RequestSummary> = {
  key: 'at',
  header: 'Waiting',
  value: ({ submittedAt }) => submittedAt.toISOString(),
  cell({ submittedAt, state }) {
    const { days, label } = ageOf(submittedAt, new Date());
    return (
      <span className="whitespace-nowrap">
        {days === 0 ? 'since today' : count(days, 'day')}{' '}
        {label && state === 'submitted' && (
          <Badge tone={label === 'Overdue' ? 'bad' : 'warn'}>{label}</Badge>
        )}
      </span>
    );
  },
};

const DECIDED: Column<RequestSummary> = {
  key: 'at',
  header: 'When',
  value: ({ decidedAt, submittedAt }) => (decidedAt ?? submittedAt).toISOString(),
  cell: ({ decidedAt, submittedAt }) => <Time at={decidedAt ?? submittedAt} />,
};

async function Queue({ query }: { query: SearchParams }) {
  const showsDecided = param(query, 'tab') === 'decided';
  const requests = await load((actor) => listRequests(actor, showsDecided ? 'closed' : 'open'));
  const failures = await load(listFailedApplications);
  const terms = await load(listPresentTerms);
  return (
    <>
      <PageHeader
        title="Requests"
        answer={
          showsDecided
            ? `${count(requests.length, 'request has', 'requests have')} been closed.`
            : describeQueue(requests)
        }
      >
        <ButtonLink href="/requests/new">Request a project</ButtonLink>
      </PageHeader>
      <ReviewTabs current={showsDecided ? 'Decided' : 'Queue'} />
      {failures.map(({ id, project, error }) => (
        <Notice key={id} tone="bad">
          The allocation of {project} could not be applied. {error}{' '}
          <ActionButton size="small" action={retryApplicationAction.bind(null, id)}>
            Try now
          </ActionButton>
        </Notice>
      ))}
      <DataTable
        key={String(showsDecided)}
        label="requests"
        rows={requests.map((request) => ({ ...request, present: terms.get(request.id) }))}
        params={query}
        defaultSort={showsDecided ? '-at' : 'at'}
        rowKey={({ id }) => id}
        empty={
          <Empty
            title={showsDecided ? 'No request has been decided yet.' : 'The queue is empty.'}
          />
        }
        columns={[...COLUMNS, showsDecided ? DECIDED : WAITED]}
      />
    </>
  );
}

/** `requests` is newest first. */
function describeQueue(requests: RequestSummary[]): string {
  const waiting = requests.filter(({ state }) => state === 'submitted');
  const oldest = waiting.at(-1);
  if (!oldest) return 'No request is waiting for review.';
  const { days } = ageOf(oldest.submittedAt, new Date());
  return `${count(waiting.length, 'request is', 'requests are')} waiting for review${days > 0 ? `, the oldest for ${count(days, 'day')}` : ''}.`;
}
