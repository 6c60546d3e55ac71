import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { param } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { TextLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Badge, Empty, PageHeader } from '@/components/ui/layout';
import { Tabs } from '@/components/ui/Tabs';
import { Time } from '@/components/ui/Time';
import { ALERT_LABELS, type AlertKind } from '@/lib/model/alert';
import { count } from '@/lib/model/words';
import { type AlertView, listAlerts } from '@/lib/services/alerts/view';

export const metadata = { title: 'Alerts' };

const GRAVE: AlertKind[] = ['host-down', 'serious-finding', 'sync-failing', 'plan-failed'];

function urgencyOf({ kind }: AlertView): number {
  return GRAVE.includes(kind) ? 2 : Number(kind === 'waiting');
}

function timeColumn(key: 'beganAt' | 'endedAt', header: string): Column<AlertView> {
  return {
    key,
    header,
    value: (alert) => alert[key]?.toISOString() ?? '',
    cell: ({ [key]: at }) => at && <Time at={at} />,
  };
}

const COLUMNS: Column<AlertView>[] = [
  {
    key: 'kind',
    header: 'Kind',
    value: ({ kind }) => ALERT_LABELS[kind],
    cell: ({ kind, endedAt }) => {
      const tone = GRAVE.includes(kind) ? 'bad' : 'warn';
      return <Badge tone={endedAt ? 'plain' : tone}>{ALERT_LABELS[kind]}</Badge>;
    },
  },
  { key: 'cluster', header: 'Cluster', value: ({ cluster }) => cluster },
  {
    key: 'title',
    header: 'What',
    value: ({ title, text }) => `${title}. ${text}`,
    cell: ({ title, text, href }) => (
      <>
        <TextLink href={href}>{title}</TextLink>
        <span className="block text-xs text-muted">{text}</span>
      </>
    ),
  },
  timeColumn('beganAt', 'Began'),
];

export default async function AlertsPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const showsEnded = param(query, 'tab') === 'ended';
  const open = (await load((actor) => listAlerts(actor, 'open'))).sort(
    (a, b) => urgencyOf(b) - urgencyOf(a),
  );
  return (
    <>
      <PageHeader
        title="Alerts"
        answer={
          open.length > 0
            ? `${count(open.length, 'alert is', 'alerts are')} open, the gravest kind first. Their figures are from when they began.`
            : 'No alert is open.'
        }
      >
        <ActionLink needs="administer" href="/alerts/webhooks">
          Webhooks and mail
        </ActionLink>
      </PageHeader>
      <div>
        <Tabs
          label="State"
          tabs={[
            { label: 'Open', href: '/alerts', current: !showsEnded },
            { label: 'Ended', href: '/alerts?tab=ended', current: showsEnded },
          ]}
        />
      </div>
      <DataTable
        label="alerts"
        rows={showsEnded ? await load((actor) => listAlerts(actor, 'ended')) : open}
        params={query}
        rowKey={({ id }) => id}
        columns={showsEnded ? [...COLUMNS, timeColumn('endedAt', 'Ended')] : COLUMNS}
        empty={
          <Empty
            title={showsEnded ? 'No alert has ended yet.' : 'Nothing needs anyone now.'}
            text="Each cluster is checked after every sync, and every minute."
          />
        }
      />
      <AutoRefresh everyMs={30_000} />
    </>
  );
}
