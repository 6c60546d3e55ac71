'use client';

import type { ComponentProps } from 'react';
import type { Period } from '@/lib/model/usage';
import { LineFigure } from '../ui/LineFigure';

const DAY = { day: 'numeric', month: 'short', timeZone: 'UTC' } as const;

const FORMATS: Record<Period, Intl.DateTimeFormat> = {
  day: new Intl.DateTimeFormat('en-GB', DAY),
  hour: new Intl.DateTimeFormat('en-GB', { ...DAY, hour: '2-digit', minute: '2-digit' }),
};

type Props = Omit<ComponentProps<typeof LineFigure>, 'xLabel' | 'formatX'> & { period: Period };

/** A line chart whose `x` is a time in milliseconds. */
export function TimeFigure({ period, ...figure }: Props) {
  return (
    <LineFigure
      {...figure}
      xLabel={period === 'day' ? 'Day (UTC)' : 'Time (UTC)'}
      formatX={(x) => FORMATS[period].format(x)}
    />
  );
}
