import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { ActionButton } from '@/components/ui/ActionButton';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { TextLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import { count } from '@/lib/model/words';
import { listApprovals } from '@/lib/services/approvals/view';
import { ApprovalBadge, labelOfState } from './ApprovalCard';
import { requireApprovalAction } from './actions';

export const metadata = { title: 'Approvals' };

export default async function ApprovalsPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const approvals = await load((actor) => listApprovals(actor, cluster));
  const { requiresApproval } = view;
  const waiting = approvals.filter(({ state }) => state === 'waiting').length;
  const answer =
    waiting > 0
      ? `${count(waiting, 'request waits', 'requests wait')} for a second person.`
      : 'No request waits.';
  return (
    <>
      <PageHeader
        title="Approvals"
        answer={requiresApproval ? answer : 'Any operator can act on this cluster alone.'}
      >
        <ActionButton
          needs="configure"
          tone={requiresApproval ? 'plain' : 'primary'}
          action={requireApprovalAction.bind(null, cluster, !requiresApproval)}
          confirm={
            requiresApproval
              ? undefined
              : {
                  title: `Require a second person on ${cluster}?`,
                  text: 'Plans, maintenance runs, automatic mode and every action on a VM or host then wait for approval, and what is running pauses. To end this takes a second person too.',
                  closeLabel: 'Not now',
                }
          }
        >
          {requiresApproval ? 'Ask to end approvals' : 'Require a second person'}
        </ActionButton>
      </PageHeader>
      <DataTable
        label="approvals"
        rows={approvals}
        params={query}
        rowKey={({ id }) => id}
        empty={
          <Empty
            title="Nobody has asked for an approval."
            text="Where a second person is required, an action asks for one instead of being carried out."
          />
        }
        columns={[
          {
            key: 'title',
            header: 'What',
            value: ({ title }) => title,
            cell: ({ id, title }) => <TextLink href={paths.approval(id)}>{title}</TextLink>,
          },
          {
            key: 'state',
            header: 'State',
            value: ({ state }) => labelOfState(state),
            cell: ({ state }) => <ApprovalBadge state={state} />,
          },
          { key: 'by', header: 'Asked by', value: ({ requestedBy }) => requestedBy },
          {
            key: 'at',
            header: 'When',
            value: ({ createdAt }) => createdAt.toISOString(),
            cell: ({ createdAt }) => <Time at={createdAt} />,
          },
          { key: 'decider', header: 'Decided by', value: ({ decidedBy }) => decidedBy ?? '' },
          { key: 'comment', header: 'Comment', value: ({ comment }) => comment },
        ]}
      />
      <AutoRefresh everyMs={30_000} />
    </>
  );
}
