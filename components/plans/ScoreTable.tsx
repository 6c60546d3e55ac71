import type { Score } from '@/lib/capacity/score';
import { count, formatNumber } from '@/lib/model/words';
import type { Review } from '@/lib/planner/review/review';
import { cn } from '../ui/cn';
import { Folded } from '../ui/Folded';
import { TableFrame, TableHead } from '../ui/layout';

const PARTS: { part: keyof Score; label: string; note: string }[] = [
  { part: 'total', label: 'Score', note: 'Of 100. Higher is better.' },
  { part: 'use', label: 'Use', note: 'How full the hosts in use are, in %.' },
  {
    part: 'fragmentation',
    label: 'Fragmentation',
    note: 'Slots lost to scattered room, in %.',
  },
  {
    part: 'spread',
    label: 'Unevenness',
    note: 'How unevenly full they are, in points.',
  },
];

export function formatScore(value: number): string {
  return value.toFixed(1);
}

export function ScoreTable({ before, after }: Pick<Review, 'before' | 'after'>) {
  return (
    <TableFrame label="Score">
      <TableHead headers={['Measure', 'Before the plan', 'After it']} />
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

const FLAVORS_SHOWN = 24;

function relativeChange({ before, after }: Review['slots'][number]): number {
  return Math.abs(after - before) / Math.max(before, after);
}

/** Losses too: room that is gathered for one flavor may be taken from another. */
export function SlotChanges({ slots }: Pick<Review, 'slots'>) {
  if (slots.length === 0) return <p className="text-muted">No flavor gains or loses a slot.</p>;
  if (slots.length <= FLAVORS_SHOWN) return <SlotList label="Slots by flavor" slots={slots} />;
  const largestFirst = slots.toSorted((a, b) => relativeChange(b) - relativeChange(a));
  const rest = largestFirst.slice(FLAVORS_SHOWN);
  return (
    <>
      <SlotList label="Slots by flavor" slots={largestFirst.slice(0, FLAVORS_SHOWN)} />
      <Folded summary={`${count(rest.length, 'more flavor')} with smaller changes`}>
        <SlotList label="Smaller changes" slots={rest} />
      </Folded>
    </>
  );
}

function SlotList({ label, slots }: Pick<Review, 'slots'> & { label: string }) {
  return (
    <ul aria-label={label} className="grid gap-x-6 gap-y-1 sm:grid-cols-2">
      {slots.map(({ flavor, before, after }) => (
        <li key={flavor} className="flex justify-between gap-2">
          <span className="wrap-anywhere">{flavor}</span>{' '}
          <span className={cn('shrink-0', after > before ? 'text-good' : 'text-warn')}>
            {formatNumber(before)} → {formatNumber(after)}
          </span>
        </li>
      ))}
    </ul>
  );
}
