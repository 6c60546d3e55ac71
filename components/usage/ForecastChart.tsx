import { type ClassForecast, HORIZON_DAYS, project } from '@/lib/capacity/forecast';
import { itemAt, range } from '@/lib/model/collections';
import { DAY_MS } from '@/lib/model/dates';
import type { LinePoint, Series } from '../ui/LineFigure';
import { TimeFigure } from './TimeFigure';

const RECORDED: Series[] = [{ label: 'Room left', colour: 'var(--color-accent)' }];
const PROJECTED: Series[] = [
  { label: 'Expected room', colour: 'var(--color-accent)', dashes: '6 4' },
  { label: 'Low (1 in 10)', colour: 'var(--color-warn)', dashes: '2 3' },
  { label: 'High (1 in 10)', colour: 'var(--color-muted)', dashes: '2 6' },
];

const USUAL_DAYS_AHEAD = 60;
const POINTS_AHEAD = 30;

export function ForecastChart({ forecast }: { forecast: ClassForecast }) {
  const { name, history, outlook } = forecast;
  const recorded = history.map(({ at, roomVcpus }) => ({
    x: at.getTime(),
    values: [roomVcpus],
  }));
  return (
    <TimeFigure
      title={`Room for class ${name}`}
      period="day"
      yLabel="vCPUs"
      series={outlook ? [...RECORDED, ...PROJECTED] : RECORDED}
      points={withProjection(recorded, forecast)}
      caption={`Class ${name}. Room is the slots of its flavors in vCPUs, averaged by how much each is used.`}
    />
  );
}

function withProjection(recorded: LinePoint[], { roomVcpus, outlook }: ClassForecast): LinePoint[] {
  if (!outlook) return recorded;
  const { likely, latest } = outlook.runOut;
  const span = Math.min(HORIZON_DAYS, latest ?? likely ?? USUAL_DAYS_AHEAD);
  const stride = Math.max(1, Math.ceil(span / POINTS_AHEAD));
  const last = itemAt(recorded, recorded.length - 1);
  const ahead = range(0, Math.ceil(span / stride) + 1).map((step) => {
    const { expected, low, high } = project(roomVcpus, outlook.trend, step * stride);
    const projected = [expected, low, high].map((room) => Math.max(0, Math.round(room)));
    return {
      x: last.x + step * stride * DAY_MS,
      values: [...(step === 0 ? last.values : [null]), ...projected],
    };
  });
  const past = recorded
    .slice(0, -1)
    .map(({ x, values }) => ({ x, values: [...values, null, null, null] }));
  return [...past, ...ahead];
}
