import { type Ask, commentSchema } from '@/lib/model/approval';
import { conflict, parseInput } from '@/lib/model/errors';
import { describePlanning, type Planning } from '@/lib/model/planning';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import { subjectOf } from '../approvals/acts';
import { fileAsk } from '../approvals/ask';
import { requireApprovalsOn } from '../approvals/bounded';
import { findApprovals, liveIn, withdrawApprovals } from '../approvals/stored';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import type { LoadedCluster } from '../store/read-cluster';

/* Automatic mode is approved by its settings, for as long as they stay as they are. */

const KIND = 'automatic';

function askFor(goal: string, planning: Planning): Ask {
  const lines = Object.entries(describePlanning(goal, planning)).map(
    ([what, value]) => `${what}: ${value}`,
  );
  const title = 'Let automatic mode run plans';
  return { subject: subjectOf(KIND, lines), title, lines, path: 'plans', validUntil: null };
}

export interface AutomaticLack {
  why: string;
  /** The request that waits. Null if nobody has asked. */
  approvalId: string | null;
}

export async function findAutomaticLack(
  tx: Transaction,
  { row, state }: LoadedCluster,
): Promise<AutomaticLack | null> {
  if (!row.requiresApproval) return null;
  const { subject } = askFor(state.policy.goal, state.settings.planning);
  const live = await findApprovals(tx, {
    clusterId: row.id,
    subject,
    ...liveIn('waiting', 'approved'),
  });
  if (live.some((approval) => approval.state === 'approved')) return null;
  return {
    why: 'A second person has to approve the settings of automatic mode.',
    approvalId: live[0]?.id ?? null,
  };
}

/** After the settings were saved: what was approved of others ends, and these are asked for. */
export async function renewAutomaticApproval(
  { tx, row, actor }: ClusterChange,
  goal: string,
  planning: Planning,
): Promise<void> {
  if (!row.requiresApproval) return;
  const ask = askFor(goal, planning);
  const { subject } = ask;
  await withdrawApprovals(tx, actor, row.id, { subject: { startsWith: KIND, not: subject } });
  const where = { clusterId: row.id, subject, ...liveIn('waiting', 'approved') };
  if (planning.automatic.enabled && (await tx.approval.count({ where })) === 0)
    await fileAsk(tx, actor, row, ask);
}

export function askForAutomaticMode(
  actor: Actor,
  cluster: string,
  input: unknown,
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, (change) => {
    const { tx, row, state } = change;
    const { comment } = parseInput(commentSchema, input);
    const { planning } = state.settings;
    requireApprovalsOn(change);
    if (!planning.automatic.enabled) throw conflict('Automatic mode is off.');
    return fileAsk(tx, actor, row, askFor(state.policy.goal, planning), comment);
  });
}
