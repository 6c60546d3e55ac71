import { load } from '@/app/_server/doors';
import { Empty, Section } from '@/components/ui/layout';
import { SimulatedBadge } from '@/components/usage/SimulatedBadge';
import { TimeFigure } from '@/components/usage/TimeFigure';
import { DAY_MS } from '@/lib/model/dates';
import { viewCapacityHistory } from '@/lib/services/usage/capacity-history';

const SERIES = [
  { key: 'total', label: 'Score', colour: 'var(--color-accent)' },
  { key: 'use', label: 'Use', colour: 'var(--color-good)', dashes: '6 4' },
  { key: 'fragmentation', label: 'Fragmentation', colour: 'var(--color-warn)', dashes: '2 3' },
] as const;

export async function ScoreHistory({ cluster }: { cluster: string }) {
  const history = await load((actor) => viewCapacityHistory(actor, cluster));
  const days = new Map(history.map((point) => [Math.floor(point.at.getTime() / DAY_MS), point]));
  const period = days.size > 3 ? 'day' : 'hour';
  return (
    <Section
      title="Score over time"
      note="A higher score and less fragmentation are better."
      aside={<SimulatedBadge of={history} />}
    >
      {history.length === 0 ? (
        <Empty
          title="No score has been recorded yet."
          text="It is recorded every hour, from a minute after the cluster has hosts."
        />
      ) : (
        <TimeFigure
          title="Score over time"
          period={period}
          yLabel="Points, of 100"
          series={[...SERIES]}
          points={(period === 'day' ? [...days.values()] : history).map(({ at, score }) => ({
            x: at.getTime(),
            values: SERIES.map(({ key }) => Math.round(10 * score[key]) / 10),
          }))}
        />
      )}
    </Section>
  );
}
