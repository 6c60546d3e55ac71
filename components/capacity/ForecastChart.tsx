import { TimeFigure } from '@/components/usage/TimeFigure';
import type { PoolForecast, ScopeForecast } from '@/lib/capacity/forecast/forecast';
import { labelOfPool } from '@/lib/capacity/forecast/pools';
import { HORIZON_DAYS, project } from '@/lib/capacity/forecast/trend';
import { labelOfScope } from '@/lib/capacity/forecast/words';
import { itemAt, range } from '@/lib/model/collections';
import { DAY_MS } from '@/lib/model/dates';
import type { LinePoint, Series } from '../ui/LineFigure';

const RECORDED: Series[] = [{ label: 'Room left', colour: 'var(--color-accent)' }];
const PROJECTED: Series[] = [
  { label: 'Expected room', colour: 'var(--color-accent)', dashes: '6 4' },
  { label: 'Low (1 in 10)', colour: 'var(--color-warn)', dashes: '2 3' },
  { label: 'High (1 in 10)', colour: 'var(--color-muted)', dashes: '2 6' },
];

const DAYS_WITHOUT_END = 60;
const POINTS_AHEAD = 30;

export function ForecastChart({ scope, pool }: { scope: ScopeForecast; pool: PoolForecast }) {
  const title = `${labelOfScope(scope)}: room in ${labelOfPool(pool.pool)}`;
  const isMemory = pool.pool === 'memory';
  const scaled = (room: number | null) =>
    room === null ? null : Math.max(0, Math.round(isMemory ? room / 1024 : room));
  return (
    <TimeFigure
      title={title}
      period="day"
      yLabel={isMemory ? 'GiB' : labelOfPool(pool.pool)}
      series={pool.outlook ? [...RECORDED, ...PROJECTED] : RECORDED}
      points={pointsOf(pool).map(({ x, values }) => ({ x, values: values.map(scaled) }))}
      caption={`${title}.`}
    />
  );
}

function pointsOf({ history, room, outlook }: PoolForecast): LinePoint[] {
  const recorded = history.map((day) => ({ x: day.at.getTime(), values: [day.room] }));
  if (!outlook) return recorded;
  const { likely, latest } = outlook.runOut;
  const span = Math.min(HORIZON_DAYS, latest ?? likely ?? DAYS_WITHOUT_END);
  const stride = Math.max(1, Math.ceil(span / POINTS_AHEAD));
  const last = itemAt(recorded, recorded.length - 1);
  const ahead = range(0, Math.ceil(span / stride) + 1).map((step) => {
    const { expected, low, high } = project(room, outlook.trend, step * stride);
    return {
      x: last.x + step * stride * DAY_MS,
      values: [step === 0 ? room : null, expected, low, high],
    };
  });
  const past = recorded
    .slice(0, -1)
    .map(({ x, values }) => ({ x, values: [...values, null, null, null] }));
  return [...past, ...ahead];
}
