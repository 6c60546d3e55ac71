import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import { count } from '@/lib/model/words';
import { listPlans, type PlanSummary } from '@/lib/services/plans/view';

export const metadata = { title: 'Plans' };

function statusOf({ result, error, stepsDone }: PlanSummary): string {
  if (!result) return error ? 'The planner failed' : 'Planning';
  if (result.steps.length === 0)
    return result.verdict === 'impossible' ? 'Impossible' : 'None found';
  return `${stepsDone} of ${count(result.steps.length, 'step')} done`;
}

export default async function PlansPage(props: PageProps<'cluster'>) {
  const { cluster, paths, query } = await clusterPage(props);
  const plans = await load((actor) => listPlans(actor, cluster));
  return (
    <>
      <PageHeader
        title="Plans"
        answer={`${count(plans.length, 'plan')}. A plan changes nothing until you run its steps.`}
      />
      <DataTable
        label="plans"
        rows={plans}
        params={query}
        defaultSort="-at"
        rowKey={({ id }) => id}
        empty={
          <Empty
            title="No plan has been made yet."
            text="When a VM fits nowhere, Make room finds the fewest migrations that let it start."
          >
            <ButtonLink href={paths.fit}>Will it fit?</ButtonLink>
          </Empty>
        }
        columns={[
          {
            key: 'title',
            header: 'Plan',
            value: ({ title }) => title,
            cell: ({ id, title }) => <TextLink href={paths.plan(id)}>{title}</TextLink>,
          },
          { key: 'status', header: 'Status', value: statusOf },
          { key: 'by', header: 'By', value: (plan) => plan.requestedBy },
          {
            key: 'at',
            header: 'Made',
            value: (plan) => plan.createdAt.getTime(),
            cell: (plan) => <Time at={plan.createdAt} />,
          },
        ]}
      />
    </>
  );
}
