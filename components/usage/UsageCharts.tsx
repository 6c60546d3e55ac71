import { itemAt, range } from '@/lib/model/collections';
import { DAY_MS, HOUR_MS } from '@/lib/model/dates';
import type { Period, UsagePoint } from '@/lib/model/usage';
import { Empty } from '../ui/layout';
import { TimeFigure } from './TimeFigure';

interface Props {
  /** Whose use it is, such as "cmp-01". */
  name: string;
  period: Period;
  history: UsagePoint[];
  /** The names of the three lines, where the usual ones would mislead. */
  labels?: { mean: string; peak: string; memory: string };
}

const LABELS = { mean: 'Mean CPU', peak: 'Peak CPU', memory: 'Peak memory' };

export function UsageCharts({ name, period, history, labels = LABELS }: Props) {
  if (history.length === 0)
    return <Empty title={`No data for ${name}.`} text="That does not mean that it is idle." />;
  const slots = everyPeriod(history, period);
  const points = (read: (point: UsagePoint) => number | null, ...more: (typeof read)[]) =>
    slots.map(({ x, point }) => ({
      x,
      values: [read, ...more].map((each) => (point ? each(point) : null)),
    }));
  return (
    <div className="grid gap-6 lg:grid-cols-2">
      <TimeFigure
        title={`CPU use of ${name}`}
        period={period}
        yLabel="CPU (%)"
        series={[
          { label: labels.mean, colour: 'var(--color-accent)' },
          { label: labels.peak, colour: 'var(--color-warn)', dashes: '2 3' },
        ]}
        points={points(
          ({ cpuPercent }) => cpuPercent,
          ({ peakCpuPercent }) => peakCpuPercent,
        )}
      />
      {history.some(({ peakMemoryMiB }) => peakMemoryMiB !== null) ? (
        <TimeFigure
          title={`Memory use of ${name}`}
          period={period}
          yLabel="Memory (GiB)"
          series={[{ label: labels.memory, colour: 'var(--color-good)' }]}
          points={points(({ peakMemoryMiB }) => peakMemoryMiB && peakMemoryMiB / 1024)}
        />
      ) : (
        <Empty title={`No data on the memory of ${name}.`} />
      )}
    </div>
  );
}

/** A period with no sample is a gap in the line, which must not be drawn across it. */
function everyPeriod(history: UsagePoint[], period: Period) {
  const length = period === 'day' ? DAY_MS : HOUR_MS;
  const byTime = new Map(history.map((point) => [point.at.getTime(), point]));
  const first = itemAt(history, 0).at.getTime();
  const last = itemAt(history, history.length - 1).at.getTime();
  return range(0, (last - first) / length + 1).map((index) => {
    const x = first + index * length;
    return { x, point: byTime.get(x) };
  });
}
