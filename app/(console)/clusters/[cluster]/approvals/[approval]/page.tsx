import { redirect } from 'next/navigation';
import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { ButtonLink } from '@/components/ui/Button';
import { PageHeader, Section } from '@/components/ui/layout';
import type { ApprovalState } from '@/lib/model/approval';
import { inCluster } from '@/lib/model/paths';
import { viewApproval } from '@/lib/services/approvals/view';
import { ApprovalCard } from '../ApprovalCard';

export const metadata = { title: 'Approval' };

const ANSWERS: Record<ApprovalState, string> = {
  waiting: 'Nothing has been done yet. A second person has to approve it first.',
  approved: 'A second person has approved it.',
  declined: 'It was declined, and nothing was done.',
  withdrawn: 'The request was withdrawn.',
  used: 'It was approved, and has been sent. Activity shows how it went.',
  expired: 'Its time has run out.',
};

export default async function ApprovalPage(props: PageProps<'cluster' | 'approval'>) {
  const { cluster, paths, at } = await clusterPage<'approval'>(props);
  const approval = await load((actor) => viewApproval(actor, cluster, at.approval));
  const { title, state, lines, bounds, path } = approval;
  const isOpen = state === 'waiting' || state === 'approved';
  // A plan or a run is decided on its own review.
  if (bounds && isOpen) redirect(inCluster(cluster, path));
  return (
    <>
      <PageHeader title={title} answer={ANSWERS[state]}>
        {path !== 'approvals' && (
          <ButtonLink href={inCluster(cluster, path)}>Open what it is about</ButtonLink>
        )}
        <ButtonLink href={paths.approvals}>All approvals</ButtonLink>
      </PageHeader>
      {lines.length > 0 && (
        <Section title="What it covers">
          <ul className="list-disc space-y-0.5 pl-5 wrap-anywhere">
            {lines.map((line, index) => (
              <li key={index}>{line}</li>
            ))}
          </ul>
        </Section>
      )}
      <ApprovalCard cluster={cluster} approval={approval} />
      {isOpen && <AutoRefresh everyMs={10_000} />}
    </>
  );
}
