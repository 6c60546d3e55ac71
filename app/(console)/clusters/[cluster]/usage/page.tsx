import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { clusterPaths, param, type SearchParams, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionLink } from '@/components/ui/ActionLink';
import { PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Sheet } from '@/components/ui/Sheet';
import { Tabs } from '@/components/ui/Tabs';
import { Time } from '@/components/ui/Time';
import { SimulatedBadge } from '@/components/usage/SimulatedBadge';
import { SourceForm } from '@/components/usage/SourceForm';
import { UsageCharts } from '@/components/usage/UsageCharts';
import { formatPercent } from '@/components/usage/usage-columns';
import type { ClusterView } from '@/lib/model/cluster-view';
import { sum } from '@/lib/model/collections';
import type { Platform } from '@/lib/model/platforms';
import { defaultQueries, type Period, type VmUse } from '@/lib/model/usage';
import { count } from '@/lib/model/words';
import { listVms } from '@/lib/services/queries/vms';
import type { Scope } from '@/lib/services/usage/retention';
import { type SourceView, viewUsageSource } from '@/lib/services/usage/source';
import { RECENT_DAYS, viewRecentUsage, viewUsageHistory } from '@/lib/services/usage/view';
import { removeSourceAction, saveSourceAction, testSourceAction } from './actions';
import { Forecast } from './Forecast';
import { UsageTable } from './UsageTable';

export const metadata = { title: 'Usage' };

export default async function UsagePage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const source = await load((actor) => viewUsageSource(actor, cluster));
  const hostUses = await load((actor) => viewRecentUsage(actor, cluster, 'host'));
  const measured = view.hosts.flatMap(({ name }) => hostUses.get(name) ?? []);
  const charted = await chartedBy(query, view);
  const periods = {
    current: param(query, 'by') === 'hour' ? ('hour' as const) : ('day' as const),
    href: (by: Period) => withQuery(paths.usage, { host: param(query, 'host'), by }),
  };
  return (
    <>
      <PageHeader
        title="Usage"
        badges={<SimulatedBadge of={measured} />}
        answer={answerOf(measured, view.hosts.length)}
      >
        <ActionLink needs="configure" href={paths.import}>
          Import samples
        </ActionLink>
        <ActionLink
          needs="configure"
          tone={source ? 'plain' : 'primary'}
          href={withQuery(paths.usage, { source: '' })}
        >
          {source ? 'Edit Prometheus' : 'Connect Prometheus'}
        </ActionLink>
      </PageHeader>
      {'imported' in query && <Notice tone="good">The samples were imported.</Notice>}
      {source && <SourceStatus source={source} />}
      <div id="history" className="scroll-mt-16">
        <History
          cluster={cluster}
          of={charted}
          periods={charted.subject === 'vm' ? undefined : periods}
        />
      </div>
      {charted.subject === 'cluster' && <Forecast cluster={cluster} pool={param(query, 'pool')} />}
      <UsageTable view={view} query={query} hostUses={hostUses} />
      {'source' in query && (
        <SourceSheet cluster={cluster} platform={view.settings.platform} source={source} />
      )}
    </>
  );
}

async function chartedBy(query: SearchParams, view: ClusterView) {
  const vmId = param(query, 'vm');
  const vms = vmId ? (await load((actor) => listVms(actor, view.name))).vms : [];
  const vm = vms.find((each) => each.vm.id === vmId)?.vm;
  if (vm) return { subject: 'vm', key: vm.id, name: vm.name } as const;
  const host = view.hosts.find(({ name }) => name === param(query, 'host'));
  if (host) return { subject: 'host', key: host.name, name: host.name } as const;
  return { subject: 'cluster', key: '', name: 'the cluster' } as const;
}

function answerOf(measured: VmUse[], hostCount: number): string {
  if (measured.length === 0)
    return `No host has samples from the last ${RECENT_DAYS} days. They come from Prometheus, an oVirt engine or a file.`;
  const mean = sum(measured, ({ cpuPercent }) => cpuPercent) / measured.length;
  const answer = `Over the last ${RECENT_DAYS} days, CPU use averaged ${formatPercent(mean)} on ${count(measured.length, 'host')}.`;
  const silent = hostCount - measured.length;
  return silent === 0 ? answer : `${answer} ${count(silent, 'host has', 'hosts have')} no data.`;
}

function SourceStatus({ source }: { source: SourceView }) {
  const { settings, intervalMinutes, fetchedAt, error } = source;
  const schedule = (
    <>
      Fetched from {settings.url} every {intervalMinutes} minutes.{' '}
      {fetchedAt ? (
        <>
          The last samples came <Time at={fetchedAt} />.
        </>
      ) : (
        'No sample has come yet.'
      )}
    </>
  );
  if (!error) return <p className="text-xs text-muted wrap-anywhere">{schedule}</p>;
  return (
    <Notice tone="warn">
      {error} {schedule}
    </Notice>
  );
}

function SourceSheet(props: { cluster: string; platform: Platform; source: SourceView | null }) {
  const { cluster, platform, source } = props;
  const blank = { url: '', username: null, ca: null, ...defaultQueries(platform) };
  return (
    <Sheet title="Prometheus" closeHref={clusterPaths(cluster).usage}>
      <SourceForm
        settings={source?.settings ?? blank}
        hasSecret={source?.hasSecret ?? false}
        test={testSourceAction.bind(null, cluster)}
        save={saveSourceAction.bind(null, cluster)}
      >
        {source && (
          <ActionButton
            tone="danger"
            action={removeSourceAction.bind(null, cluster)}
            confirm={{
              title: `Stop fetching from ${source.settings.url}?`,
              text: 'Its address, queries and secret are deleted. The history stays.',
            }}
          >
            Stop fetching
          </ActionButton>
        )}
      </SourceForm>
    </Sheet>
  );
}

interface Props {
  cluster: string;
  of: { subject: Scope; key: string; name: string };
  /** For a choice of period. Without it, the history is by day. */
  periods?: { current: Period; href(period: Period): string };
}

const OF_ALL_HOSTS = {
  mean: 'Mean of the hosts',
  peak: 'Peak of the busiest host',
  memory: "Sum of the hosts' peaks",
};

const PEAK_NOTE =
  'A peak is the highest sample. Samples cannot show a burst that is shorter than the time between them.';

/** The charts of one host or VM, or of all hosts. */
async function History({ cluster, of: { name, ...series }, periods }: Props) {
  const period = periods?.current ?? 'day';
  const history = await load((actor) => viewUsageHistory(actor, cluster, { ...series, period }));
  const tabs =
    periods &&
    (['day', 'hour'] as const).map((each) => ({
      label: `By ${each}`,
      href: periods.href(each),
      current: each === period,
    }));
  return (
    <Section
      title={`Use of ${name}`}
      note={history.length > 0 && PEAK_NOTE}
      aside={
        <div className="flex items-center gap-2">
          <SimulatedBadge of={history} />
          {tabs && <Tabs label="Period" tabs={tabs} />}
        </div>
      }
    >
      <UsageCharts
        name={name}
        period={period}
        history={history}
        labels={series.subject === 'cluster' ? OF_ALL_HOSTS : undefined}
      />
    </Section>
  );
}
