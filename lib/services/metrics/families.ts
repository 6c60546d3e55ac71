import { Counter, Gauge, type Registry } from 'prom-client';

type Labels = Record<string, string>;

/** Records one series. An unknown value is left out, rather than shown as 0. */
type Recorder = (labels: Labels, value: number | null | undefined) => void;

/** Makes metrics for one scrape, so that the series of a deleted flavor or cluster go with it. */
export function familiesIn(registry: Registry) {
  const family =
    (Kind: typeof Gauge | typeof Counter) =>
    (name: string, labelNames: string[], help: string): Recorder => {
      const metric = new Kind({
        name: `headroom_${name}`,
        help,
        labelNames,
        registers: [registry],
      });
      return (labels, value) => {
        if (typeof value === 'number') metric.labels(labels).inc(value);
      };
    };
  return { gauge: family(Gauge), counter: family(Counter) };
}

export type Families = ReturnType<typeof familiesIn>;

/** The clusters' names, by id. */
export type Names = ReadonlyMap<string, string>;
