import { clampPage, type ListQuery, PAGE_SIZE, type Page } from '@/lib/model/paging';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { AuditEntry } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { requireAdmin } from './access';
import { containing } from './store/search';

export type { AuditEntry };

/** Written in the transaction of the change, so that neither exists without the other. */
export async function audit(
  tx: Transaction,
  actor: Actor,
  entry: { action: string; summary: string; clusterName?: string },
): Promise<void> {
  await tx.auditEntry.create({ data: { actor: actor.email, ...entry } });
}

export async function listAudit(actor: Actor, query: ListQuery): Promise<Page<AuditEntry>> {
  requireAdmin(actor);
  const { db } = runtime();
  const where = containing(query.search, ['actor', 'action', 'summary', 'clusterName']);
  const total = await db.auditEntry.count({ where });
  const page = clampPage(query.page, total);
  const column = ['actor', 'action'].find((name) => name === query.sort) ?? 'id';
  const rows = await db.auditEntry.findMany({
    where,
    orderBy: [{ [column]: query.descending ? 'desc' : 'asc' }, { at: 'desc' }],
    skip: (page - 1) * PAGE_SIZE,
    take: PAGE_SIZE,
  });
  return { rows, total, page };
}
