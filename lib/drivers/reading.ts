import { listNames } from '@/lib/model/words';
import type { ReadProgress } from './cloud';
import type { HttpClient } from './http/http-client';

/** One read of a cloud: how far it has come, and what it has left out or assumed. */
export class Reading<Session extends { http: HttpClient }> {
  private readonly noted = new Map<string, Set<string>>();

  constructor(
    readonly session: Session,
    private readonly onProgress?: (progress: ReadProgress) => void,
  ) {}

  progress(stage: string, done = 0, total: number | null = null): void {
    this.onProgress?.({ stage, done, total });
  }

  /** A stage that asks the cloud about each item of a list. */
  map<Item, Result>(stage: string, items: readonly Item[], work: (item: Item) => Promise<Result>) {
    this.progress(stage, 0, items.length);
    return this.session.http.map(items, work, (done) => this.progress(stage, done, items.length));
  }

  /** Objects with the same trouble share a sentence: "Some hosts are left out: a and b." */
  note(statement: string, name?: string): void {
    const names = this.noted.get(statement) ?? new Set();
    if (name !== undefined) names.add(name);
    this.noted.set(statement, names);
  }

  notes(): string[] {
    return Array.from(this.noted, ([statement, names]) =>
      names.size === 0 ? `${statement}.` : `${statement}: ${listNames([...names].sort())}.`,
    ).sort();
  }
}
