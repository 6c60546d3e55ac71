import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { ForecastChart } from '@/components/capacity/ForecastChart';
import { ForecastTable, forecastCsv } from '@/components/capacity/ForecastTable';
import { withQuery } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { Empty, PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { PrintButton } from '@/components/ui/PrintButton';
import { SaveCsvButton } from '@/components/ui/SaveCsv';
import { everyPool, growthIn, nextToRunOut } from '@/lib/capacity/forecast/forecast';
import { LEAST_STEPS, USUAL_DAYS_AHEAD } from '@/lib/capacity/forecast/trend';
import { describeForecast, labelOfScope, limitsOf } from '@/lib/capacity/forecast/words';
import { formatDeadline } from '@/lib/model/dates';
import { count } from '@/lib/model/words';
import { viewCapacity } from '@/lib/services/queries/capacity';
import { viewForecast } from '@/lib/services/usage/forecast';
import { Saved } from './Saved';
import { TightestFlavors, TightestPools } from './Tightest';
import { WhatToBuy } from './WhatToBuy';

export const metadata = { title: 'Capacity report' };

const ROWS_OF_FORECAST = 8;

export default async function ReportPage(props: PageProps<'cluster'>) {
  const { cluster, paths, query } = await clusterPage(props);
  const forecast = await load((actor) => viewForecast(actor, cluster));
  const title = `Capacity report: ${cluster}`;
  if (!forecast.at)
    return (
      <>
        <PageHeader title={title} />
        <Empty
          title="No room has been recorded yet."
          text="It is recorded within a minute once the cluster has hosts."
        />
      </>
    );

  const { hosts, vms, flavors } = await load((actor) => viewCapacity(actor, cluster));
  const next = nextToRunOut(forecast);
  // A flavor's room falls in steps, and says less about the trend.
  const charted = next.find(({ scope }) => scope.kind !== 'flavor') ?? next[0];
  return (
    <div className="max-w-5xl space-y-6 print:space-y-4">
      <PageHeader title={title} answer={describeForecast(forecast)}>
        <PrintButton />
      </PageHeader>
      <p className="text-xs text-muted">
        {count(hosts.all, 'host')} with {count(vms, 'VM')}. The pools were counted at{' '}
        {formatDeadline(forecast.at)}.{' '}
        {hosts.partlyKnown > 0 &&
          `${count(hosts.partlyKnown, 'host is', 'hosts are')} only partly known, and may have more room.`}
      </p>
      <TightestPools forecast={forecast} />
      <TightestFlavors flavors={flavors} />
      <Section
        title="When it runs out"
        note={limitsOf(forecast).join(' ')}
        aside={<SaveCsvButton label="Forecast" rows={forecastCsv(everyPool(forecast))} />}
      >
        <ForecastTable cluster={cluster} rows={next.slice(0, ROWS_OF_FORECAST)} />
        {charted?.pool?.outlook && (
          <>
            <h3 className="text-xs font-medium">{labelOfScope(charted.scope)}</h3>
            <ForecastChart scope={charted.scope} pool={charted.pool} />
          </>
        )}
      </Section>
      {growthIn(forecast, USUAL_DAYS_AHEAD) ? (
        <WhatToBuy cluster={cluster} query={query} />
      ) : (
        <Section title="What to buy">
          <Notice>
            Cannot tell yet: the forecast has under {LEAST_STEPS} days of history.{' '}
            <TextLink href={withQuery(paths.whatIf, { view: 'hosts' })}>Hosts needed</TextLink>{' '}
            answers for a demand that you state.
          </Notice>
        </Section>
      )}
      <Saved cluster={cluster} />
    </div>
  );
}
