import { HOUR_MS } from '@/lib/model/dates';
import type { Host } from '@/lib/model/host';
import { REFUSAL_HOURS, type RefusalScope, type RefusedMove } from '@/lib/model/refused-move';
import type { Actor } from '@/lib/model/user';
import { count } from '@/lib/model/words';
import type { Operation } from '@/lib/platform/database/generated/client';
import { changeCluster } from '../store/cluster-change';

/** A host without refusals has no such field, which is how the hosts that have some are found. */
export function withRefusals(
  { refusedMoves: _earlier, ...host }: Host,
  refusedMoves: RefusedMove[],
): Host {
  return refusedMoves.length > 0 ? { ...host, refusedMoves } : host;
}

/** The source host of a migration that the cloud has refused, with that on record. */
export function rememberRefusal(
  source: Host,
  operation: Operation,
  scope: RefusalScope,
  reason: string,
): Host {
  const { vmId, vmName, targetHost: to, cold } = operation;
  if (!vmId || !vmName || !to) return source;
  const until = new Date(Date.now() + REFUSAL_HOURS * HOUR_MS).toISOString();
  return withRefusals(source, [
    ...(source.refusedMoves ?? []),
    { vmId, vmName, to, cold, scope, reason, until },
  ]);
}

/** Lets plans try again the moves off a host that the cloud has refused. */
export function forgetRefusals(actor: Actor, cluster: string, host: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { spec } = change.state.host(host);
    if (!spec.refusedMoves) return;
    await change.saveItems('hosts', [withRefusals(spec, [])]);
    await change.audit(
      'host.forget',
      `Forgot ${count(spec.refusedMoves.length, 'refused move')} off ${host}`,
    );
  });
}
