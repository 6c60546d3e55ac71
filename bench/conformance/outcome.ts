import { canonicalJson } from '@/lib/model/collections';

export interface Outcome {
  id: string;
  /** Null when Headroom agrees with Nova. */
  difference: string | null;
}

export function compare(id: string, ours: unknown, novas: unknown): Outcome {
  const got = canonicalJson(ours);
  const expected = canonicalJson(novas);
  return { id, difference: got === expected ? null : `Nova: ${expected}\n  ours: ${got}` };
}

/** The major version in a file's `nova` field: the release whose answers the file holds. */
export function releaseOf(file: { nova: string }): number {
  const release = /(\d+)\.\d+\.\d+/.exec(file.nova)?.[1];
  if (!release) throw new Error(`No Nova version in "${file.nova}"`);
  return Number(release);
}
