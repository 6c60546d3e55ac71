import type { Allocation } from '@/lib/model/allocation';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import { storedAllocation } from './stored';

export type EventKind =
  | 'submitted'
  | 'revised'
  | 'withdrawn'
  | 'questioned'
  | 'answered'
  | 'approved'
  | 'declined'
  | 'applied'
  | 'set'
  | 'warned'
  | 'revoked';

export interface HistoryEntry {
  id: number;
  at: Date;
  actor: string;
  kind: EventKind;
  text: string;
  requestId: string | null;
  flavorClass: string | null;
  allocation: Allocation | null;
}

interface NewEvent {
  projectKey: string;
  requestId?: string | null;
  kind: EventKind;
  at?: Date;
  text?: string;
  flavorClass?: string;
  allocation?: Allocation;
}

export async function recordEvent(
  tx: Transaction,
  by: Actor,
  { text = '', ...event }: NewEvent,
): Promise<void> {
  await tx.allocationEvent.create({ data: { ...event, text, actor: by.email } });
}

/** Newest first. Checks no permission. */
export async function readHistory(tx: Transaction, projectKey: string): Promise<HistoryEntry[]> {
  const rows = await tx.allocationEvent.findMany({
    where: { projectKey },
    orderBy: { id: 'desc' },
    omit: { projectKey: true },
  });
  return rows.map((row) => ({
    ...row,
    kind: row.kind as EventKind,
    allocation: row.allocation === null ? null : storedAllocation(row.allocation),
  }));
}
