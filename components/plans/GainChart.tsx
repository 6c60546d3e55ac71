'use client';

import { useState } from 'react';
import { itemAt } from '@/lib/model/collections';
import { count, formatNumber } from '@/lib/model/words';
import type { CurvePoint } from '@/lib/planner/plan';
import { ActionButton } from '../ui/ActionButton';
import type { ActionResult } from '../ui/action-result';
import { LineFigure } from '../ui/LineFigure';

interface Props {
  /** What the goal counts, such as "Empty hosts". */
  measure: string;
  curve: CurvePoint[];
  /** Makes a new plan of at most this many moves. */
  limitTo(moves: number): Promise<ActionResult>;
  unavailable: string | null;
}

export function GainChart({ measure, curve, limitTo, unavailable }: Props) {
  const last = curve.length - 1;
  const [picked, setPicked] = useState(last);
  const { moves, value } = itemAt(curve, picked);
  const reached = `${formatNumber(value)} after ${count(moves, 'move')}`;
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-3">
        <input
          type="range"
          aria-label="How far to go"
          aria-valuetext={reached}
          min={0}
          max={last}
          value={picked}
          onChange={(event) => setPicked(Number(event.target.value))}
          className="min-w-24 flex-1"
        />
        <output className="text-xs whitespace-nowrap">{reached}</output>
        <ActionButton
          size="small"
          action={() => limitTo(moves)}
          unavailable={unavailable ?? (picked === last ? 'Pick an earlier point first.' : null)}
        >
          Stop there
        </ActionButton>
      </div>
      <LineFigure
        title="Gain against moves"
        xLabel="Moves"
        yLabel={measure}
        series={[{ label: measure, colour: 'var(--color-level-3)', stepped: true }]}
        points={curve.map((point) => ({ x: point.moves, values: [point.value] }))}
        mark={{ x: moves, y: value }}
        zoomed
        onPick={setPicked}
      />
    </div>
  );
}
