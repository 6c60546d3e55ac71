import type { ReactNode } from 'react';
import { FoldedTable } from './Folded';

/** One entry of a legend. Dashes tell lines apart where colour does not. */
export interface ChartKey {
  label: string;
  colour: string;
  dashes?: string;
  /** For points: a character in their shape, shown in place of a line. */
  mark?: string;
}

const COLOURS = ['level-3', 'warn', 'good', 'ink', 'bad'];
const DASHES = [undefined, '6 4', '2 3', '10 3 2 3'];

/** Twenty looks that differ in colour or in dashes, and for neighbours in both. */
export function seriesLook(index: number): Omit<ChartKey, 'label'> {
  return {
    colour: `var(--color-${COLOURS[index % COLOURS.length]})`,
    dashes: DASHES[index % DASHES.length],
  };
}

export const TICK = { fill: 'var(--color-muted)', fontSize: 12 };

export const TOOLTIP_STYLE = {
  background: 'var(--color-surface)',
  borderColor: 'var(--color-line)',
  borderRadius: 6,
};

const AXIS = { tick: TICK, stroke: 'var(--color-edge)' };

export function xAxisLook(value: string) {
  return { ...AXIS, label: { value, position: 'insideBottom', offset: -10, ...TICK } } as const;
}

export function yAxisLook(value: string) {
  const style = { textAnchor: 'middle' } as const;
  return {
    ...AXIS,
    label: { value, angle: -90, position: 'insideLeft', offset: 12, style, ...TICK },
  } as const;
}

/** What every chart has: a legend, and its numbers as a table. */
export function ChartFrame(props: {
  title: string;
  keys: ChartKey[];
  caption?: ReactNode;
  table: { headers: string[]; rows: string[][] };
  children: ReactNode;
}) {
  const { title, keys, caption, table, children } = props;
  return (
    <figure className="min-w-0 space-y-2">
      <div className="h-64 rounded-lg border bg-surface p-3">{children}</div>
      <ul aria-label="Legend" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
        {keys.map(({ label, colour, dashes, mark }, index) => (
          <li key={index} className="flex items-center gap-1.5">
            {mark ? (
              <span aria-hidden style={{ color: colour }}>
                {mark}
              </span>
            ) : (
              <svg aria-hidden width="22" height="4">
                <line
                  y1="2"
                  x2="22"
                  y2="2"
                  stroke={colour}
                  strokeWidth="3"
                  strokeDasharray={dashes}
                />
              </svg>
            )}
            {label}
          </li>
        ))}
      </ul>
      <FoldedTable summary="The chart as a table" label={title} {...table} />
      {caption && <figcaption className="text-xs text-muted">{caption}</figcaption>}
    </figure>
  );
}
