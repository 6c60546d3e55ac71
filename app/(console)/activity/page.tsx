import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { param, type SearchParams, withQuery } from '@/components/paths';
import { listQuery, PagedTable } from '@/components/ui/DataTable';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Tabs } from '@/components/ui/Tabs';
import { listAllAudit, listAudit } from '@/lib/services/audit';
import { listAllOperations, listOperations } from '@/lib/services/operations/list';
import { AUDIT_COLUMNS, MIGRATION_COLUMNS, OPERATION_COLUMNS } from './columns';

export const metadata = { title: 'Activity' };

const NEWEST_FIRST = '-at';

const TABS = [
  {
    key: 'operations',
    label: 'Operations',
    answer: 'Every start, stop, migration and deletion, with how it ended.',
  },
  {
    key: 'migrations',
    label: 'Migrations',
    answer: 'Who moved which VM where, when, and how long it took.',
  },
  { key: 'audit', label: 'Audit log', answer: 'Who changed what, and when.' },
] as const;

export default async function ActivityPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const tab = TABS.find(({ key }) => key === param(query, 'tab')) ?? TABS[0];
  const table = await (tab.key === 'audit' ? auditTable(query) : operationTable(query, tab.key));
  return (
    <>
      <PageHeader title="Activity" answer={tab.answer}>
        <Tabs
          label="Kind of activity"
          tabs={TABS.map(({ key, label }) => ({
            label,
            href: withQuery('/activity', { tab: key }),
            current: key === tab.key,
          }))}
        />
      </PageHeader>
      {table}
    </>
  );
}

async function operationTable(params: SearchParams, label: 'operations' | 'migrations') {
  const query = listQuery(params, NEWEST_FIRST);
  const kind = label === 'migrations' ? 'migrate' : undefined;
  return (
    <PagedTable
      key={label}
      label={label}
      page={await load((actor) => listOperations(actor, query, kind))}
      allRows={() => load((actor) => listAllOperations(actor, query, kind))}
      params={params}
      defaultSort={NEWEST_FIRST}
      rowKey={(row) => row.id}
      empty={
        <Empty
          title={
            kind ? 'No VM has been moved yet.' : 'No VM has been started, stopped or moved yet.'
          }
        />
      }
      columns={kind ? MIGRATION_COLUMNS : OPERATION_COLUMNS}
    />
  );
}

async function auditTable(params: SearchParams) {
  const query = listQuery(params, NEWEST_FIRST);
  return (
    <PagedTable
      key="audit"
      label="audit entries"
      page={await load((actor) => listAudit(actor, query))}
      allRows={() => load((actor) => listAllAudit(actor, query))}
      params={params}
      defaultSort={NEWEST_FIRST}
      rowKey={(row) => String(row.id)}
      empty={<Empty title="Nothing has been changed yet." />}
      columns={AUDIT_COLUMNS}
    />
  );
}
