import { createHash } from 'node:crypto';
import { type ApprovedStep, type Ask, USUAL_APPROVAL_HOURS } from '@/lib/model/approval';
import { itemAt } from '@/lib/model/collections';
import { HOUR_MS } from '@/lib/model/dates';
import type { Actor } from '@/lib/model/user';
import { count } from '@/lib/model/words';
import { isHeadroomItself } from '../access';
import type { LockedCluster } from '../store/read-cluster';
import { Unapproved } from './ask';
import { liveIn } from './stored';

/** One thing that a change has the cloud do, other than as a step of a plan or run. */
export interface Act {
  /** All that an approval of it is bound to. */
  facts: unknown[];
  title: string;
  /** What the approver should know besides. */
  lines: string[];
  path: string;
  step?: ApprovedStep;
}

export function subjectOf(kind: string, facts: unknown): string {
  return `${kind}:${createHash('sha256').update(JSON.stringify(facts)).digest('hex')}`;
}

export function usualEnd(from = new Date()): Date {
  return new Date(from.getTime() + USUAL_APPROVAL_HOURS * HOUR_MS);
}

/** Ends every change. Where a second person is required, it uses up the approval of these very acts. */
export async function spendApproval(
  { tx, row }: LockedCluster,
  by: Actor,
  acts: Act[],
): Promise<void> {
  if (!row.requiresApproval || acts.length === 0 || isHeadroomItself(by)) return;
  const ask = askFor(acts);
  const { count: spent } = await tx.approval.updateMany({
    where: { clusterId: row.id, subject: ask.subject, ...liveIn('approved') },
    data: { state: 'used', endedBy: by.email },
  });
  if (spent === 0) throw new Unapproved(ask);
}

function askFor(acts: Act[]): Ask {
  const { title, lines, path, step } = itemAt(acts, acts.length - 1);
  const subject = subjectOf('acts', acts.map(({ facts }) => JSON.stringify(facts)).sort());
  const common = { subject, path, validUntil: usualEnd() };
  if (acts.length === 1) return { ...common, title, lines, step };
  return {
    ...common,
    title: `${count(acts.length, 'step')}, the last of them "${title}"`,
    lines: acts.map((act) => [`${act.title}.`, ...act.lines].join(' ')),
  };
}
