import Form from 'next/form';
import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { ForecastChart } from '@/components/capacity/ForecastChart';
import { ForecastTable, forecastCsv } from '@/components/capacity/ForecastTable';
import { Button } from '@/components/ui/Button';
import { Empty, PageHeader, Section } from '@/components/ui/layout';
import { PrintButton } from '@/components/ui/PrintButton';
import { SaveCsvButton } from '@/components/ui/SaveCsv';
import { SizingAnswer } from '@/components/what-if/SizingAnswer';
import { everyPool, nextToRunOut } from '@/lib/capacity/forecast/forecast';
import { describeForecast, labelOfScope, limitsOf } from '@/lib/capacity/forecast/words';
import { formatDeadline } from '@/lib/model/dates';
import { count } from '@/lib/model/words';
import { viewCapacity } from '@/lib/services/queries/capacity';
import { viewWhatIfTerms } from '@/lib/services/queries/cluster';
import { viewForecast } from '@/lib/services/usage/forecast';
import { countHostsNeeded } from '@/lib/services/what-if/questions';
import { Answer } from '../what-if/Answer';
import { PurchaseFields, readPurchase } from '../what-if/PurchaseFields';
import { Saved } from './Saved';
import { TightestFlavors, TightestPools } from './Tightest';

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
  const { kinds } = await load((actor) => viewWhatIfTerms(actor, cluster));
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
      <Section title="What to buy">
        <Answer
          query={query}
          waiting="Trying numbers of hosts with the scheduler…"
          ask={async (actor, form) => {
            const purchase = readPurchase(form);
            const { sizing, demand } = await countHostsNeeded(actor, cluster, purchase);
            return (
              <SizingAnswer
                sizing={sizing}
                kinds={purchase.kinds.length}
                expected={{ demand, days: purchase.days }}
              />
            );
          }}
        />
        <details open={'days' in query} className="print:hidden">
          <summary className="cursor-pointer py-1 text-xs text-muted">
            Choose kinds of host, prices and spares
          </summary>
          <Form
            key={JSON.stringify(query)}
            action={paths.report}
            scroll={false}
            prefetch={false}
            className="max-w-2xl space-y-3 pt-2"
          >
            <PurchaseFields kinds={kinds} query={query} />
            <Button type="submit">Count hosts</Button>
          </Form>
        </details>
      </Section>
      <Saved cluster={cluster} />
    </div>
  );
}
