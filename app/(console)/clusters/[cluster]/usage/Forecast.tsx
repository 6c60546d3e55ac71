import { clusterPaths, withQuery } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { Empty, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { ForecastChart } from '@/components/usage/ForecastChart';
import { SimulatedBadge } from '@/components/usage/SimulatedBadge';
import { forecastClasses } from '@/lib/capacity/forecast';
import { describeForecasts, describeRunOut } from '@/lib/capacity/forecast-words';
import { formatNumber } from '@/lib/model/words';
import { loadHistory } from './load-history';

const HEADERS = ['Class', 'Runs out (80% range)', 'Room (vCPUs)', 'Change a day'];

/** Charts `flavorClass`, or else the class that is next to run out. */
export async function Forecast({
  cluster,
  flavorClass,
}: {
  cluster: string;
  flavorClass?: string;
}) {
  const history = await loadHistory(cluster);
  const forecasts = forecastClasses(history);
  const charted =
    forecasts.find(({ name }) => name === flavorClass) ??
    forecasts.find(({ roomVcpus }) => roomVcpus > 0) ??
    forecasts[0];
  return (
    <Section
      title="Forecast"
      note={describeForecasts(forecasts)}
      aside={<SimulatedBadge of={history} />}
    >
      {charted ? (
        <>
          <ForecastChart forecast={charted} />
          <TableFrame label="Forecast by class">
            <TableHead headers={HEADERS} />
            <tbody>
              {forecasts.map((forecast) => {
                const { name, roomVcpus, outlook } = forecast;
                const href = withQuery(clusterPaths(cluster).usage, { class: name });
                return (
                  <tr key={name}>
                    <td>
                      <TextLink href={href} aria-current={forecast === charted || undefined}>
                        {name}
                      </TextLink>
                    </td>
                    <td>{describeRunOut(forecast)}</td>
                    <td>{formatNumber(roomVcpus)}</td>
                    <td>{outlook ? formatNumber(outlook.trend.perDay) : 'no data'}</td>
                  </tr>
                );
              })}
            </tbody>
          </TableFrame>
        </>
      ) : (
        <Empty
          title="No room has been recorded yet."
          text="It is recorded every hour, once the cluster has hosts and flavors."
        />
      )}
    </Section>
  );
}
