import { itemAt } from '@/lib/model/collections';

export function percentile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return itemAt(sorted, Math.min(sorted.length - 1, Math.floor(sorted.length * share)));
}

function roundMs(milliseconds: number): number {
  return Number(milliseconds.toPrecision(3));
}

/** The median time of `work`, after a tenth as many runs to warm up. */
export function medianMs(runs: number, work: () => void): number {
  for (let run = 0; run < runs / 10; run++) work();
  const samples = Array.from({ length: runs }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return roundMs(percentile(samples, 0.5));
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
