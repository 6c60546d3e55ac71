import { groupBy, itemAt } from '@/lib/model/collections';
import type { Outline } from './outline';
import { earliestStart, type RunTerms } from './request';
import { isOpen, type Turn } from './turn';

export interface TimedWave {
  number: number;
  state: 'over' | 'under-way' | 'planned';
  hosts: string[];
  /** Measured for what has happened, and else estimated. */
  startsAt: Date;
  endsAt: Date;
  /** As it was last planned. Null once it has begun. */
  work: Pick<Outline['waves'][number], 'moves' | 'coldMoves' | 'stops'> | null;
}

interface Run {
  terms: RunTerms;
  turns: Turn[];
  /** The estimate for the wave that is under way. */
  waveSeconds: number;
}

/** The waves that have begun, and then the `planned` ones, each as soon as the window lets it begin. */
export function timelineOf(
  { terms, turns, waveSeconds }: Run,
  planned: Outline['waves'],
  now: Date,
): TimedWave[] {
  const byWave = groupBy(
    turns.filter(({ wave }) => wave !== null),
    ({ wave }) => wave ?? 0,
  );
  const waves = Array.from(byWave, ([number, own]): TimedWave => {
    const startsAt = new Date(itemAt(own, 0).beganAt);
    const isOver = !own.some(isOpen);
    const ends = isOver
      ? own.map(({ since }) => Date.parse(since))
      : [now.getTime(), startsAt.getTime() + 1000 * waveSeconds];
    return {
      number,
      state: isOver ? 'over' : 'under-way',
      hosts: own.map(({ host }) => host),
      startsAt,
      endsAt: new Date(Math.max(...ends)),
      work: null,
    };
  });

  const begun = new Set(turns.map(({ host }) => host));
  for (const { seconds, hosts: all, ...work } of planned) {
    const hosts = all.filter((host) => !begun.has(host));
    if (hosts.length === 0) continue;
    const last = waves.at(-1);
    const startsAt = earliestStart(terms, last && last.endsAt > now ? last.endsAt : now, seconds);
    const endsAt = new Date(startsAt.getTime() + 1000 * seconds);
    waves.push({
      number: (last?.number ?? 0) + 1,
      state: 'planned',
      hosts,
      startsAt,
      endsAt,
      work,
    });
  }
  return waves;
}
