import {
  type ApprovalView,
  type Bounds,
  excessOver,
  LONGEST_APPROVAL_DAYS,
} from '@/lib/model/approval';
import { DAY_MS, formatDeadline } from '@/lib/model/dates';
import { conflict, invalid } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterChange } from '../store/cluster-change';
import type { LoadedCluster } from '../store/read-cluster';
import { fileAsk, type PlanAsk, Unapproved } from './ask';
import { asSeenBy, findApprovals, liveIn, type StoredApproval } from './stored';

/** A plan or a maintenance run, which one approval covers for as long as it keeps within bounds. */
export interface Undertaking {
  /** What is asked for if nobody says otherwise. */
  ask: PlanAsk & { bounds: Bounds; validUntil: Date };
  /** What it is still to do. */
  remainder: Bounds;
  /** Finds the operations that it has sent. */
  operations: Prisma.OperationWhereInput;
}

export interface Lack {
  why: string;
  /** It is approved, for a window that has not opened. */
  isEarly?: boolean;
}

const NONE = 'A second person has to approve it first.';

/** Null if it may go on now. */
export async function findLack(
  tx: Transaction,
  { row }: Pick<LoadedCluster, 'row'>,
  undertaking: Undertaking,
): Promise<Lack | null> {
  if (!row.requiresApproval) return null;
  const where = { clusterId: row.id, subject: undertaking.ask.subject, state: 'approved' } as const;
  const lacks: Lack[] = [];
  for (const approval of await findApprovals(tx, where)) {
    const lack = await lackIn(tx, approval, undertaking);
    if (!lack) return null;
    lacks.push(lack);
  }
  return lacks.find(({ isEarly }) => isEarly) ?? lacks[0] ?? { why: NONE };
}

async function lackIn(
  tx: Transaction,
  { state, bounds, decidedAt, validFrom }: StoredApproval,
  { remainder, operations }: Undertaking,
): Promise<Lack | null> {
  if (state === 'expired' || !bounds || !decidedAt)
    return { why: 'Its approval has run out, so it needs a new one.' };
  const made = await tx.operation.count({
    where: {
      ...operations,
      kind: { in: ['migrate', 'evacuate', 'repin'] },
      state: { notIn: ['failed', 'cancelled'] },
      createdAt: { gte: decidedAt },
    },
  });
  const excess = excessOver(bounds, { ...remainder, moves: made + remainder.moves });
  if (excess) return { why: `Its approval does not cover ${excess}, so it needs a new one.` };
  if (!validFrom || validFrom <= new Date()) return null;
  return { why: `It is approved from ${formatDeadline(validFrom)} on.`, isEarly: true };
}

/** For a person who would begin it. Without an approval, one is asked for. */
export async function requireApproved(
  change: ClusterChange,
  undertaking: Undertaking,
): Promise<void> {
  const lack = await findLack(change.tx, change, undertaking);
  if (lack) throw lack.isEarly ? conflict(lack.why) : new Unapproved(undertaking.ask);
}

interface Stated {
  comment: string;
  hosts?: string[] | null;
  moves?: number;
  from?: string;
  until?: string;
}

export function requireApprovalsOn({ row }: ClusterChange): void {
  if (!row.requiresApproval) throw conflict(`${row.name} requires no approval.`);
}

/** Asks with bounds of the requester's own, which must leave room for what is planned. */
export function askWithin(
  change: ClusterChange,
  { ask, remainder }: Undertaking,
  { comment, hosts = ask.bounds.hosts, moves = ask.bounds.moves, from, until }: Stated,
): Promise<string> {
  requireApprovalsOn(change);
  const bounds = { ...ask.bounds, hosts, moves };
  const excess = excessOver(bounds, remainder);
  if (excess)
    throw invalid(
      `These bounds do not cover ${excess}.`,
      moves < remainder.moves ? 'moves' : 'hosts',
    );
  const validFrom = from ? new Date(Math.max(Date.parse(from), Date.now())) : undefined;
  const lateByMs = Math.max(0, (validFrom?.getTime() ?? 0) - Date.now());
  const validUntil = new Date(until ?? ask.validUntil.getTime() + lateByMs);
  if (validUntil.getTime() <= Date.now() + lateByMs)
    throw invalid('until: The window would end before it begins.', 'until');
  if (validUntil.getTime() > Date.now() + LONGEST_APPROVAL_DAYS * DAY_MS)
    throw invalid(`until: An approval ends within ${LONGEST_APPROVAL_DAYS} days.`, 'until');
  const stated = { ...ask, bounds, validFrom, validUntil };
  return fileAsk(change.tx, change.actor, change.row, stated, comment);
}

export interface ApprovalStanding {
  lack: Lack | null;
  /** Those that wait or hold, or else the last one. */
  approvals: ApprovalView[];
  suggested: { bounds: Bounds; until: Date };
}

/** Null on a cluster that requires none. */
export async function standingOf(
  cluster: LoadedCluster,
  undertaking: Undertaking,
  reader: Actor,
): Promise<ApprovalStanding | null> {
  if (!cluster.row.requiresApproval) return null;
  const { db } = runtime();
  const { subject, bounds, validUntil } = undertaking.ask;
  const where = { clusterId: cluster.row.id, subject };
  const live = await findApprovals(db, { ...where, ...liveIn('waiting', 'approved') });
  const shown = live.length > 0 ? live : await findApprovals(db, where, 1);
  return {
    lack: await findLack(db, cluster, undertaking),
    approvals: shown.map((approval) => asSeenBy(reader, approval)),
    suggested: { bounds, until: validUntil },
  };
}
