'use client';

import {
  CartesianGrid,
  Line,
  LineChart,
  ReferenceDot,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { globalRatio, type Oversubscription } from '@/lib/capacity/oversubscription';
import { range } from '@/lib/model/collections';
import { formatNumber } from '@/lib/model/words';
import { TableFrame, TableHead } from '../ui/layout';

const MOST_POINTS = 64;
const TICK = { fill: 'var(--color-muted)', fontSize: 12 };

export function RatioChart({ result }: { result: Oversubscription }) {
  const { total, extreme } = result;
  const stride = Math.ceil(total / MOST_POINTS);
  const points = [
    ...new Set([
      ...range(0, Math.ceil(total / stride)).map((index) => index * stride),
      result.shared,
      total,
    ]),
  ]
    .sort((a, b) => a - b)
    .map((shared) => ({ shared, global: globalRatio(total, shared, extreme) }));

  return (
    <figure className="space-y-2">
      <div className="h-72 rounded-lg border bg-surface p-3">
        <ResponsiveContainer>
          <LineChart
            title="Global ratio by the number of shared CPUs"
            data={points}
            margin={{ top: 12, right: 16, bottom: 16, left: 0 }}
          >
            <CartesianGrid stroke="var(--color-line)" vertical={false} />
            <XAxis
              dataKey="shared"
              type="number"
              domain={[0, total]}
              allowDecimals={false}
              tick={TICK}
              stroke="var(--color-edge)"
              label={{
                value: `Shared CPUs, of ${total}`,
                position: 'insideBottom',
                offset: -10,
                ...TICK,
              }}
            />
            <YAxis
              tick={TICK}
              stroke="var(--color-edge)"
              label={{
                value: 'vCPUs per CPU',
                angle: -90,
                position: 'insideLeft',
                offset: 16,
                style: { textAnchor: 'middle' },
                ...TICK,
              }}
            />
            <Tooltip
              formatter={(value) => formatNumber(Number(value))}
              labelFormatter={(shared) => `${total - Number(shared)} dedicated + ${shared} shared`}
              contentStyle={{
                background: 'var(--color-surface)',
                borderColor: 'var(--color-line)',
                borderRadius: 6,
              }}
            />
            <Line
              name="Global ratio"
              dataKey="global"
              stroke="var(--color-level-3)"
              strokeWidth={2}
              dot={false}
              isAnimationActive={false}
            />
            <ReferenceDot
              x={result.shared}
              y={result.global}
              r={6}
              fill="var(--color-accent)"
              stroke="var(--color-surface)"
              strokeWidth={2}
            />
          </LineChart>
        </ResponsiveContainer>
      </div>
      <figcaption className="text-xs text-muted">
        The line is the global ratio for each split of this host. The dot is yours.
      </figcaption>
      <details>
        <summary className="cursor-pointer py-1 text-xs text-muted">The chart as a table</summary>
        <TableFrame label="Global ratio by split">
          <TableHead headers={['Dedicated CPUs', 'Shared CPUs', 'Global ratio']} />
          <tbody>
            {points.map(({ shared, global }) => (
              <tr key={shared}>
                <td>{total - shared}</td>
                <td>{shared}</td>
                <td>{formatNumber(global)}</td>
              </tr>
            ))}
          </tbody>
        </TableFrame>
      </details>
    </figure>
  );
}
