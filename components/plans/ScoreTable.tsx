import type { Score } from '@/lib/capacity/score';
import { formatNumber } from '@/lib/model/words';
import type { Review } from '@/lib/planner/review/review';
import { TableFrame, TableHead } from '../ui/layout';

const PARTS: { part: keyof Score; label: string; note: string }[] = [
  { part: 'total', label: 'Score', note: 'Of 100, from the three below. Higher is better.' },
  { part: 'use', label: 'Use', note: 'How full the hosts in use are, in %. Higher is better.' },
  {
    part: 'fragmentation',
    label: 'Fragmentation',
    note: 'Slots lost to scattered room, in %. Lower is better.',
  },
  {
    part: 'spread',
    label: 'Spread',
    note: 'How unevenly full they are, in points. Lower is better.',
  },
];

export function formatScore(value: number): string {
  return value.toFixed(1);
}

export function ScoreTable({ review: { before, after } }: { review: Review }) {
  return (
    <TableFrame label="Score">
      <TableHead headers={['Part', 'Before (Score1)', 'After (Score2)']} />
      <tbody>
        {PARTS.map(({ part, label, note }) => (
          <tr key={part} className={part === 'total' ? 'font-medium' : undefined}>
            <td>
              {label}
              <span className="block text-xs font-normal text-muted">{note}</span>
            </td>
            <td>{formatScore(before[part])}</td>
            <td>{formatScore(after[part])}</td>
          </tr>
        ))}
      </tbody>
    </TableFrame>
  );
}

/** Losses too: room that is gathered for one flavor may be taken from another. */
export function SlotChanges({ review: { slots } }: { review: Review }) {
  if (slots.length === 0) return <p className="text-muted">No flavor gains or loses a slot.</p>;
  return (
    <TableFrame label="Slots by flavor">
      <TableHead headers={['Flavor', 'Before', 'After', 'Change']} />
      <tbody>
        {slots.map(({ flavor, before, after }) => (
          <tr key={flavor}>
            <td>{flavor}</td>
            <td>{formatNumber(before)}</td>
            <td>{formatNumber(after)}</td>
            <td className={after > before ? 'text-good' : 'text-warn'}>
              {after > before ? '+' : '−'}
              {formatNumber(Math.abs(after - before))}
            </td>
          </tr>
        ))}
      </tbody>
    </TableFrame>
  );
}
