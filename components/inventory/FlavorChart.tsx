'use client';

import {
  CartesianGrid,
  ResponsiveContainer,
  Scatter,
  ScatterChart,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { groupBy, itemAt, range } from '@/lib/model/collections';
import type { Flavor } from '@/lib/model/flavor';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { ChartFrame, TOOLTIP_STYLE, xAxisLook, yAxisLook } from '../ui/ChartFrame';

type Point = Pick<Flavor, 'name' | 'class' | 'vcpus' | 'memoryMiB'>;

/** Shape tells classes apart where colour does not. */
const LOOKS = [
  { shape: 'circle', mark: '●', colour: 'var(--color-level-3)' },
  { shape: 'triangle', mark: '▲', colour: 'var(--color-warn)' },
  { shape: 'square', mark: '■', colour: 'var(--color-good)' },
  { shape: 'diamond', mark: '◆', colour: 'var(--color-bad)' },
  { shape: 'cross', mark: '✚', colour: 'var(--color-ink)' },
  { shape: 'star', mark: '★', colour: 'var(--color-level-2)' },
] as const;

/** Flavors double in size, so both axes do. Those with one ratio then lie on a line. */
function doubling(values: number[]) {
  const lowest = Math.floor(Math.log2(Math.min(...values)) - 0.01);
  const highest = Math.ceil(Math.log2(Math.max(...values)) + 0.01);
  const ticks = range(lowest, highest + 1).map((power) => 2 ** power);
  const domain = [2 ** lowest, 2 ** highest];
  return { type: 'number', scale: 'log', ticks, domain, tickFormatter: formatNumber } as const;
}

export function FlavorChart({ flavors }: { flavors: Point[] }) {
  const points = flavors.map((flavor) => ({ ...flavor, gib: flavor.memoryMiB / 1024 }));
  const classes = Array.from(
    groupBy(points, (point) => point.class),
    ([name, data], index) => ({ name, data, ...itemAt(LOOKS, index % LOOKS.length) }),
  );
  const vcpuAxis = doubling(points.map(({ vcpus }) => vcpus));
  return (
    <ChartFrame
      title="vCPUs against memory"
      keys={classes.map(({ name, mark, colour }) => ({ label: name, mark, colour }))}
      table={{
        headers: ['Flavor', 'vCPUs', 'Memory (GiB)', 'GiB per vCPU'],
        rows: points.map(({ name, vcpus, gib }) => [
          name,
          String(vcpus),
          formatNumber(gib),
          formatNumber(gib / vcpus),
        ]),
      }}
    >
      <ResponsiveContainer>
        <ScatterChart
          title="vCPUs against memory"
          margin={{ top: 12, right: 16, bottom: 16, left: 0 }}
        >
          <CartesianGrid stroke="var(--color-line)" />
          <XAxis
            dataKey="vcpus"
            {...vcpuAxis}
            ticks={vcpuAxis.ticks.filter((tick) => tick >= 1)}
            {...xAxisLook('vCPUs')}
          />
          <YAxis
            dataKey="gib"
            {...doubling(points.map(({ gib }) => gib))}
            {...yAxisLook('Memory (GiB)')}
          />
          <Tooltip
            content={({ payload }) => {
              const point: Point | undefined = payload[0]?.payload;
              return (
                point && (
                  <div className="border px-2 py-1 text-xs" style={TOOLTIP_STYLE}>
                    {point.name}: {point.vcpus} vCPU, {formatMiB(point.memoryMiB)}
                  </div>
                )
              );
            }}
          />
          {classes.map(({ name, data, shape, colour }) => (
            <Scatter
              key={name}
              name={name}
              data={data}
              shape={shape}
              fill={colour}
              isAnimationActive={false}
              aria-label={name}
            />
          ))}
        </ScatterChart>
      </ResponsiveContainer>
    </ChartFrame>
  );
}
