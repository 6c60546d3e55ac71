import { notFound } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { requireAdmin } from '../access';

/** A frozen plan is kept as it is, whatever is recommended next. One that has begun always is. */
export async function freezePlan(
  actor: Actor,
  cluster: string,
  id: string,
  frozen: boolean,
): Promise<void> {
  requireAdmin(actor);
  const { count } = await runtime().db.plan.updateMany({
    where: { id, cluster: { name: cluster }, ...(!frozen && { run: 'new' }) },
    data: { listed: frozen },
  });
  if (count === 0 && frozen) throw notFound('That plan');
}
