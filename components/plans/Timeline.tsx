import { cn } from '@/components/ui/cn';
import { TableFrame, TableHead } from '@/components/ui/layout';
import { itemAt } from '@/lib/model/collections';
import { formatInZone } from '@/lib/model/window';
import { count, formatDuration, listNames } from '@/lib/model/words';
import type { TimedWave } from '@/lib/planner/rolling/timeline';

const BARS: Record<TimedWave['state'], { label: string; look: string }> = {
  over: { label: 'Over', look: 'bg-level-3' },
  'under-way': { label: 'Under way', look: 'bg-accent' },
  planned: { label: 'Planned', look: 'border border-accent bg-accent-soft' },
};

/** A row for each wave of a maintenance run, with a bar on a common axis of time. */
export function Timeline({ waves, timeZone }: { waves: TimedWave[]; timeZone: string }) {
  const origin = itemAt(waves, 0).startsAt.getTime();
  const span = Math.max(1, itemAt(waves, waves.length - 1).endsAt.getTime() - origin);
  const percent = (ms: number) => `${(100 * ms) / span}%`;
  return (
    <TableFrame label="Timeline" stacks>
      <TableHead headers={['Wave', 'Hosts', 'Work', 'Begins', 'Takes', 'Time']} />
      <tbody>
        {waves.map((wave) => {
          const { number, state, hosts, startsAt, endsAt } = wave;
          const ms = endsAt.getTime() - startsAt.getTime();
          return (
            <tr key={number}>
              <td data-label="Wave">{number}</td>
              <td data-label="Hosts">{listNames(hosts, 6)}</td>
              <td data-label="Work">{describeWork(wave)}</td>
              <td data-label="Begins" className="whitespace-nowrap">
                {formatInZone(startsAt, timeZone)}
              </td>
              <td data-label="Takes" className="whitespace-nowrap">
                {state !== 'over' && 'about '}
                {formatDuration(ms / 1000)}
              </td>
              <td className="w-1/4 min-w-32 max-sm:col-span-full max-sm:w-full">
                <span
                  role="img"
                  aria-label={BARS[state].label}
                  className={cn('block h-3 min-w-1 rounded-xs', BARS[state].look)}
                  style={{ marginLeft: percent(startsAt.getTime() - origin), width: percent(ms) }}
                />
              </td>
            </tr>
          );
        })}
      </tbody>
    </TableFrame>
  );
}

function describeWork({ state, work }: TimedWave): string {
  if (!work) return BARS[state].label;
  const { moves, coldMoves, stops } = work;
  const parts = [
    count(moves, 'move'),
    coldMoves > 0 && `${coldMoves} cold`,
    stops.length > 0 && `stops ${listNames(stops, 3)}`,
  ];
  return parts.filter(Boolean).join(', ');
}
