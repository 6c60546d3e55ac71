import { load } from '@/app/_server/doors';
import { ForecastChart } from '@/components/capacity/ForecastChart';
import { ForecastTable, forecastCsv, keyOfRow } from '@/components/capacity/ForecastTable';
import { clusterPaths } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { Folded } from '@/components/ui/Folded';
import { Empty, Section } from '@/components/ui/layout';
import { SaveCsvButton } from '@/components/ui/SaveCsv';
import { SimulatedBadge } from '@/components/usage/SimulatedBadge';
import { everyPool, nextToRunOut } from '@/lib/capacity/forecast/forecast';
import { describeForecast, limitsOf } from '@/lib/capacity/forecast/words';
import { count } from '@/lib/model/words';
import { viewForecast } from '@/lib/services/usage/forecast';

const SHOWN = 6;

interface Props {
  cluster: string;
  /** The one to chart. Without it, that is the one that is next to run out. */
  pool: string | undefined;
}

export async function Forecast({ cluster, pool }: Props) {
  const forecast = await load((actor) => viewForecast(actor, cluster));
  const next = nextToRunOut(forecast);
  const all = everyPool(forecast);
  const charted = all.find((row) => keyOfRow(row) === pool) ?? next[0] ?? all[0];
  const paths = clusterPaths(cluster);
  const simulated = forecast.sources.includes('simulated');
  return (
    <div id="forecast" className="min-w-0 scroll-mt-16">
      <Section
        title="Forecast"
        note={describeForecast(forecast)}
        aside={<SimulatedBadge of={[{ simulated }]} />}
      >
        {charted ? (
          <>
            {charted.pool && <ForecastChart scope={charted.scope} pool={charted.pool} />}
            <ForecastTable
              cluster={cluster}
              rows={(next.length > 0 ? next : all).slice(0, SHOWN)}
            />
            <p className="text-xs text-muted">
              {limitsOf(forecast).join(' ')}{' '}
              <TextLink href={paths.report}>Open the report</TextLink>
            </p>
            <Folded summary={`All ${count(all.length, 'pool')}`}>
              <div className="space-y-2">
                <SaveCsvButton label="Forecast" rows={forecastCsv(all)} />
                <ForecastTable cluster={cluster} rows={all} />
              </div>
            </Folded>
          </>
        ) : (
          <Empty
            title="No room has been recorded yet."
            text="It is recorded within a minute once the cluster has hosts."
          />
        )}
      </Section>
    </div>
  );
}
