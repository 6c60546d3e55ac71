import { clusterPaths, withQuery } from '@/components/paths';
import type { PoolRow } from '@/lib/capacity/forecast/forecast';
import { labelOfPool } from '@/lib/capacity/forecast/pools';
import {
  describeGrowth,
  describeRoom,
  describeRunOut,
  labelOfScope,
} from '@/lib/capacity/forecast/words';
import type { CsvRows } from '@/lib/formats/csv-writer';
import { TextLink } from '../ui/Button';
import { TableFrame, TableHead } from '../ui/layout';

export function keyOfRow({ scope, pool }: PoolRow): string {
  return `${scope.kind} ${scope.name} ${pool?.pool ?? ''}`;
}

export function ForecastTable({ cluster, rows }: { cluster: string; rows: PoolRow[] }) {
  return (
    <TableFrame label="Forecast by pool">
      <TableHead headers={['For', 'Pool', 'Runs out (80% range)', 'Room', 'Growth a week']} />
      <tbody>
        {rows.map((row) => {
          const { scope, pool } = row;
          const href = `${withQuery(clusterPaths(cluster).usage, { pool: keyOfRow(row) })}#forecast`;
          return (
            <tr key={keyOfRow(row)}>
              <td>
                <TextLink href={href}>{labelOfScope(scope)}</TextLink>
              </td>
              <td>{pool && labelOfPool(pool.pool)}</td>
              <td>{describeRunOut(scope, pool)}</td>
              <td>{describeRoom(scope, pool)}</td>
              <td>{pool && describeGrowth(pool)}</td>
            </tr>
          );
        })}
      </tbody>
    </TableFrame>
  );
}

/** Figures alone, for a spreadsheet. An empty day is not within a year, or not known. */
export function forecastCsv(rows: PoolRow[]): CsvRows {
  const headers = [
    'Kind',
    'Name',
    'Pool',
    'Unit',
    'Used',
    'Room',
    'Growth a day',
    'Earliest day',
    'Likely day',
    'Latest day',
    'Runs out',
  ];
  const cells = rows.map(({ scope, pool }) => {
    const { runOut, trend } = pool?.outlook ?? {};
    return [
      scope.kind,
      scope.name,
      pool && labelOfPool(pool.pool),
      pool?.pool === 'memory' ? 'MiB' : 'count',
      pool?.used,
      pool?.room,
      trend && Math.round(100 * trend.perDay) / 100,
      runOut?.earliest,
      runOut?.likely,
      runOut?.latest,
      describeRunOut(scope, pool),
    ].map((cell) => cell ?? null);
  });
  return [headers, ...cells];
}
