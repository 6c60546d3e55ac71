import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { ActionLink } from '@/components/ui/ActionLink';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { TextLink } from '@/components/ui/Button';
import { Empty, PageHeader, TableFrame, TableHead } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import { listRuns } from '@/lib/services/maintenance/view';
import { StateBadge } from './StateBadge';

export const metadata = { title: 'Maintenance' };

export default async function MaintenancePage(props: PageProps<'cluster'>) {
  const { cluster, paths } = await clusterPage(props);
  const runs = await load((actor) => listRuns(actor, cluster));
  const active = runs.find(({ startedAt, endedAt }) => startedAt && !endedAt);
  return (
    <>
      <PageHeader
        title="Maintenance"
        answer={
          active
            ? `"${active.reason}" is in progress. ${active.answer}`
            : 'No maintenance run is in progress.'
        }
      >
        <ActionLink needs="operate" tone="primary" href={paths.newMaintenance}>
          New run
        </ActionLink>
      </PageHeader>
      {runs.length === 0 ? (
        <Empty
          title="No runs yet"
          text="A run patches hosts in waves. It empties a few hosts, hands them over to you or your tool, waits until they are healthy, and returns them to service."
        />
      ) : (
        <TableFrame label="Maintenance runs" stacks>
          <TableHead headers={['Run', 'State', 'Summary', 'Created']} />
          <tbody>
            {runs.map((run) => (
              <tr key={run.id}>
                <td data-label="Run">
                  <TextLink href={paths.maintenanceRun(run.id)}>{run.reason}</TextLink>
                </td>
                <td data-label="State">
                  <StateBadge run={run} />
                </td>
                <td className="max-sm:col-span-full">{run.answer}</td>
                <td data-label="Created">
                  <Time at={run.createdAt} />
                </td>
              </tr>
            ))}
          </tbody>
        </TableFrame>
      )}
      <AutoRefresh everyMs={runs.some(({ isPlanning }) => isPlanning) ? 2000 : 30_000} />
    </>
  );
}
