import { Suspense } from 'react';
import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { FlavorSlots } from '@/components/capacity/FlavorSlots';
import { ResourceMeters } from '@/components/capacity/ResourceMeters';
import { clusterPaths, withQuery } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { Empty, PageHeader, Section } from '@/components/ui/layout';
import { Figure } from '@/components/ui/Meter';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { describeFindings } from '@/lib/capacity/findings';
import { hasRunOut } from '@/lib/capacity/flavor-tally';
import { nextToRunOut } from '@/lib/capacity/forecast/forecast';
import { labelOfPool } from '@/lib/capacity/forecast/pools';
import { describeRunOut, labelOfScope } from '@/lib/capacity/forecast/words';
import { describeCapacity } from '@/lib/capacity/report-words';
import { groupBy } from '@/lib/model/collections';
import type { Host } from '@/lib/model/host';
import { HOST_DOWN } from '@/lib/model/vm-status';
import { count, formatNumber } from '@/lib/model/words';
import { viewCapacity } from '@/lib/services/queries/capacity';
import { glanceAtFindings } from '@/lib/services/queries/findings';
import { viewForecast } from '@/lib/services/usage/forecast';
import { NeedsSomeone } from './NeedsSomeone';

export const metadata = { title: 'Overview' };

export default async function OverviewPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths } = await clusterPage(props);
  const report = await load((actor) => viewCapacity(actor, cluster));
  const { hosts, flavors } = report;
  if (hosts.all === 0) {
    return (
      <>
        <PageHeader title="Overview" />
        <Empty title={describeCapacity(report)} text="Capacity is counted once there are some.">
          <ActionLink needs="configure" tone="primary" href={paths.import}>
            Import files
          </ActionLink>
          {!view.cloud && (
            <ActionLink needs="configure" href={withQuery(paths.hosts, { new: '' })}>
              New host
            </ActionLink>
          )}
        </Empty>
      </>
    );
  }

  const crowdedOut = flavors.find((flavor) => hasRunOut(flavor) && flavor.pooledSlots > 0);
  return (
    <>
      <PageHeader title="Overview" answer={describeCapacity(report)}>
        <ButtonLink tone={crowdedOut ? 'plain' : 'primary'} href={paths.fit}>
          Place a VM
        </ButtonLink>
        {crowdedOut && (
          <ButtonLink tone="primary" href={withQuery(paths.fit, { flavor: crowdedOut.name })}>
            Why does {crowdedOut.name} not fit?
          </ButtonLink>
        )}
      </PageHeader>
      <Section
        title="Needs someone now"
        aside={
          report.downHosts.length > 0 && (
            <TextLink href={withQuery(paths.vms, { q: HOST_DOWN })}>
              List the VMs on hosts that are down
            </TextLink>
          )
        }
      >
        <Suspense fallback={<p className="text-muted">Looking…</p>}>
          <NeedsSomeone cluster={cluster} />
        </Suspense>
      </Section>
      {hosts.partlyKnown > 0 && (
        <Notice>
          {count(hosts.partlyKnown, 'host is', 'hosts are')} only partly known, and what is unknown
          is not counted. <TextLink href={paths.import}>Import more files</TextLink>
        </Notice>
      )}
      <div className="grid gap-x-8 gap-y-4 sm:grid-cols-3">
        <Figure label="Fleet" note={describeStatuses(view.hosts)}>
          <TextLink href={paths.fleet}>
            {count(hosts.all, 'host')} with {count(report.vms, 'VM')}
          </TextLink>
        </Figure>
        <Suspense fallback={<Figure label="Findings">Looking…</Figure>}>
          <FindingsGlance cluster={cluster} />
        </Suspense>
        <Suspense fallback={<Figure label="Next to run out">Looking…</Figure>}>
          <ForecastGlance cluster={cluster} />
        </Suspense>
      </div>
      {hosts.open > 0 && (
        <Section
          title="Allocated"
          note={`On the ${count(hosts.open, 'enabled host')} of known size, the tightest first.${hosts.open < hosts.all ? ` Fleet counts all ${formatNumber(hosts.all)} hosts, so its totals differ.` : ''}`}
        >
          <ResourceMeters resources={report.resources} />
        </Section>
      )}
      <Section
        title="Room left"
        note="How many more VMs of one flavor would start. Flavors compete for the same room. Quotas are left out, and room that is held for someone counts as free."
        aside={<TextLink href={paths.efficiency}>What fragmentation costs</TextLink>}
      >
        {flavors.length > 0 ? (
          <FlavorSlots cluster={cluster} flavors={flavors} />
        ) : (
          <Empty title="This cluster has no flavors to count.">
            <ActionLink needs="configure" href={withQuery(paths.flavors, { new: '' })}>
              New flavor
            </ActionLink>
          </Empty>
        )}
      </Section>
    </>
  );
}

function describeStatuses(hosts: Host[]): string {
  const tallies = [...groupBy(hosts, ({ status }) => status)].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  return `${tallies.map(([status, { length }]) => `${formatNumber(length)} ${status}`).join(', ')}.`;
}

async function ForecastGlance({ cluster }: { cluster: string }) {
  const forecast = await load((actor) => viewForecast(actor, cluster));
  const [next] = nextToRunOut(forecast);
  const { report } = clusterPaths(cluster);
  const isSimulated = forecast.sources.includes('simulated');
  const note =
    next?.pool &&
    `${labelOfScope(next.scope)}: ${labelOfPool(next.pool.pool)}.${isSimulated ? ' The history is simulated.' : ''}`;
  return (
    <Figure label="Next to run out" note={note}>
      <TextLink href={report}>
        {next ? describeRunOut(next.scope, next.pool) : 'not known yet'}
      </TextLink>
    </Figure>
  );
}

async function FindingsGlance({ cluster }: { cluster: string }) {
  const report = await load((actor) => glanceAtFindings(actor, cluster));
  const [gravest] = report.findings;
  const note = (gravest || report.asOf) && (
    <>
      {gravest && `${gravest.title}.`}{' '}
      {report.asOf && (
        <>
          Checked <Time at={report.asOf} />.
        </>
      )}
    </>
  );
  return (
    <Figure label="Findings" note={note}>
      <TextLink href={clusterPaths(cluster).findings}>
        {describeFindings(report).replace(/\.$/, '')}
      </TextLink>
    </Figure>
  );
}
