import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { LiveStatus } from '@/components/operations/LiveStatus';
import { param, type SearchParams } from '@/components/paths';
import { listQuery, PagedTable } from '@/components/ui/DataTable';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Tabs } from '@/components/ui/Tabs';
import { Time } from '@/components/ui/Time';
import { describeOperation } from '@/lib/model/operation';
import { listAudit } from '@/lib/services/audit';
import { listOperations } from '@/lib/services/operations/list';

export const metadata = { title: 'Activity' };

const NEWEST_FIRST = '-at';

export default async function ActivityPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const showsAudit = param(query, 'tab') === 'audit';
  const table = await (showsAudit ? auditTable(query) : operationTable(query));
  return (
    <>
      <PageHeader
        title="Activity"
        answer={
          showsAudit
            ? 'Who changed what, and when.'
            : 'Every start, stop, migration and deletion, with how it ended.'
        }
      >
        <Tabs
          label="Kind of activity"
          tabs={[
            { label: 'Operations', href: '/activity', current: !showsAudit },
            { label: 'Audit log', href: '/activity?tab=audit', current: showsAudit },
          ]}
        />
      </PageHeader>
      {table}
    </>
  );
}

async function operationTable(query: SearchParams) {
  return (
    <PagedTable
      key="operations"
      label="operations"
      page={await load((actor) => listOperations(actor, listQuery(query, NEWEST_FIRST)))}
      params={query}
      defaultSort={NEWEST_FIRST}
      rowKey={(row) => row.id}
      empty={<Empty title="No VM has been started, stopped or moved yet." />}
      columns={[
        {
          key: 'at',
          header: 'When',
          value: (row) => row.createdAt,
          cell: (row) => <Time at={row.createdAt} />,
        },
        { key: 'what', header: 'Operation', cell: (row) => describeOperation(row) },
        { key: 'cluster', header: 'Cluster', cell: (row) => row.cluster },
        { key: 'requestedBy', header: 'By', value: (row) => row.requestedBy },
        {
          key: 'state',
          header: 'Status',
          value: (row) => row.state,
          cell: (row) => <LiveStatus operation={row} />,
        },
      ]}
    />
  );
}

async function auditTable(query: SearchParams) {
  return (
    <PagedTable
      key="audit"
      label="audit entries"
      page={await load((actor) => listAudit(actor, listQuery(query, NEWEST_FIRST)))}
      params={query}
      defaultSort={NEWEST_FIRST}
      rowKey={(row) => String(row.id)}
      empty={<Empty title="Nothing has been changed yet." />}
      columns={[
        { key: 'at', header: 'When', value: (row) => row.id, cell: (row) => <Time at={row.at} /> },
        { key: 'actor', header: 'By', value: (row) => row.actor },
        { key: 'action', header: 'Action', value: (row) => row.action },
        { key: 'cluster', header: 'Cluster', cell: (row) => row.clusterName },
        { key: 'summary', header: 'What', cell: (row) => row.summary },
      ]}
    />
  );
}
