import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { LiveStatus } from '@/components/operations/LiveStatus';
import { param, type SearchParams, withQuery } from '@/components/paths';
import { type Column, listQuery, PagedTable } from '@/components/ui/DataTable';
import { Badge, Empty, PageHeader } from '@/components/ui/layout';
import { Tabs } from '@/components/ui/Tabs';
import { Time } from '@/components/ui/Time';
import { describeOperation, type OperationView } from '@/lib/model/operation';
import { may } from '@/lib/model/permissions';
import { formatDuration } from '@/lib/model/words';
import { type AuditEntry, listAllAudit, listAudit } from '@/lib/services/audit';
import { listAllOperations, listOperations } from '@/lib/services/operations/list';

/** A column that the database does not sort by. */
function plain<Row>(key: string, header: string, read: (row: Row) => string | null): Column<Row> {
  return { key, header, cell: read, csv: { [header]: read } };
}

const WHEN: Column<OperationView> = {
  key: 'at',
  header: 'When',
  value: ({ createdAt }) => createdAt,
  cell: ({ createdAt }) => <Time at={createdAt} />,
};

const WHERE_AND_WHO: Column<OperationView>[] = [
  plain('cluster', 'Cluster', ({ cluster }) => cluster),
  { key: 'requestedBy', header: 'By', value: ({ requestedBy }) => requestedBy },
  {
    key: 'state',
    header: 'Status',
    value: ({ state }) => state,
    cell: (row) => <LiveStatus operation={row} />,
    csv: { Status: ({ state }) => state, Error: ({ error }) => error },
  },
];

const OPERATION_COLUMNS = [
  WHEN,
  plain<OperationView>('what', 'Operation', describeOperation),
  ...WHERE_AND_WHO,
];

function secondsOf({ sentAt, finishedAt }: OperationView): number | null {
  return sentAt && finishedAt ? (Date.parse(finishedAt) - Date.parse(sentAt)) / 1000 : null;
}

const MIGRATION_COLUMNS: Column<OperationView>[] = [
  WHEN,
  {
    key: 'vmName',
    header: 'VM',
    value: ({ vmName }) => vmName ?? '',
    cell: ({ vmName, cold }) => (
      <>
        {vmName} {cold && <Badge tone="warn">Cold</Badge>}
      </>
    ),
    csv: {
      VM: ({ vmName }) => vmName,
      'VM id': ({ vmId }) => vmId,
      'Memory (MiB)': ({ memoryMiB }) => memoryMiB,
      Cold: ({ cold }) => (cold ? 'yes' : 'no'),
    },
  },
  { key: 'sourceHost', header: 'From', value: ({ sourceHost }) => sourceHost ?? '' },
  { key: 'targetHost', header: 'To', value: ({ targetHost }) => targetHost ?? '' },
  {
    key: 'took',
    header: 'Took',
    cell(row) {
      const seconds = secondsOf(row);
      return seconds !== null && formatDuration(seconds);
    },
    csv: { Seconds: secondsOf },
  },
  ...WHERE_AND_WHO,
];

const AUDIT_COLUMNS: Column<AuditEntry>[] = [
  {
    key: 'at',
    header: 'When',
    value: ({ at }) => at.toISOString(),
    cell: ({ at }) => <Time at={at} />,
  },
  {
    key: 'actor',
    header: 'By',
    value: ({ actor, apiKey }) => (apiKey ? `${actor}, with the key ${apiKey}` : actor),
  },
  { key: 'action', header: 'Action', value: ({ action }) => action },
  plain('cluster', 'Cluster', ({ clusterName }) => clusterName),
  plain('summary', 'What', ({ summary }) => summary),
];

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
  const seesAudit = await load((actor) => may(actor, 'administer'));
  const tabs = TABS.filter(({ key }) => seesAudit || key !== 'audit');
  const tab = TABS.find(({ key }) => key === param(query, 'tab')) ?? TABS[0];
  const table = await (tab.key === 'audit' ? auditTable(query) : operationTable(query, tab.key));
  return (
    <>
      <PageHeader title="Activity" answer={tab.answer}>
        <Tabs
          label="Kind of activity"
          tabs={tabs.map(({ key, label }) => ({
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
