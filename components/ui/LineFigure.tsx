'use client';

import type { ReactNode } from 'react';
import {
  CartesianGrid,
  Line,
  LineChart,
  ReferenceDot,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { formatNumber } from '@/lib/model/words';
import { ChartFrame, type ChartKey, TICK, TOOLTIP_STYLE, xAxisLook, yAxisLook } from './ChartFrame';

export interface Series extends ChartKey {
  /** The value holds until the next point. */
  stepped?: boolean;
}

export interface LinePoint {
  x: number;
  /** One for each series. Null is a gap. */
  values: (number | null)[];
}

interface Props {
  title: string;
  xLabel: string;
  yLabel: string;
  series: Series[];
  points: LinePoint[];
  /** The point that the reader has chosen. */
  mark?: { x: number; y: number };
  /** The place on the horizontal axis that the reader has chosen, for all series at once. */
  markX?: number;
  formatX?(x: number): string;
  /** Lets the vertical axis start above zero, for a small change to a large figure. */
  zoomed?: boolean;
  onPick?(index: number): void;
  caption?: ReactNode;
}

export function LineFigure(props: Props) {
  const { title, xLabel, yLabel, series, points, mark, formatX = formatNumber, onPick } = props;
  const table = {
    headers: [xLabel, ...series.map(({ label }) => label)],
    rows: points.map(({ x, values }) => [
      formatX(x),
      ...values.map((value) => (value === null ? 'no data' : formatNumber(value))),
    ]),
  };
  const isWhole = points.every(({ values }) =>
    values.every((value) => Number.isInteger(value ?? 0)),
  );
  return (
    <ChartFrame title={title} keys={series} caption={props.caption} table={table}>
      <ResponsiveContainer>
        <LineChart
          title={title}
          data={points}
          margin={{ top: 12, right: 16, bottom: 16, left: 0 }}
          onClick={({ activeIndex }) => activeIndex != null && onPick?.(Number(activeIndex))}
        >
          <CartesianGrid stroke="var(--color-line)" vertical={false} />
          <XAxis
            dataKey="x"
            type="number"
            domain={['dataMin', 'dataMax']}
            allowDecimals={!points.every(({ x }) => Number.isInteger(x))}
            tickFormatter={formatX}
            {...xAxisLook(xLabel)}
          />
          <YAxis
            domain={[props.zoomed ? 'auto' : 0, 'auto']}
            allowDecimals={!isWhole}
            {...yAxisLook(yLabel)}
          />
          <Tooltip
            formatter={(value) => formatNumber(Number(value))}
            labelFormatter={(x) => `${xLabel}: ${formatX(Number(x))}`}
            contentStyle={TOOLTIP_STYLE}
            itemStyle={{ color: TICK.fill }}
          />
          {series.map(({ label, colour, dashes, stepped }, index) => (
            <Line
              key={index}
              name={label}
              dataKey={(point: LinePoint) => point.values[index]}
              type={stepped ? 'stepAfter' : 'linear'}
              stroke={colour}
              strokeDasharray={dashes}
              strokeWidth={2}
              dot={points.length === 1}
              isAnimationActive={false}
            />
          ))}
          {props.markX !== undefined && (
            <ReferenceLine x={props.markX} stroke="var(--color-accent)" strokeWidth={2} />
          )}
          {mark && (
            <ReferenceDot
              {...mark}
              r={6}
              fill="var(--color-accent)"
              stroke="var(--color-surface)"
              strokeWidth={2}
            />
          )}
        </LineChart>
      </ResponsiveContainer>
    </ChartFrame>
  );
}
