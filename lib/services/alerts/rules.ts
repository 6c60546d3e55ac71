import { type AlertRules, alertRulesSchema } from '@/lib/model/alert';
import { invalid, parseInput, stale } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { changeCluster } from '../store/cluster-change';
import { viewCluster } from '../store/read-cluster';
import type { ClusterRow } from '../store/rows';
import { parseStored } from '../store/stored-json';
import { checkAlertsSoon } from './wake';

export function rulesOf({ name, alertRules }: ClusterRow): AlertRules {
  return parseStored(alertRulesSchema, alertRules, `alert rules of ${name}`);
}

export async function viewAlertRules(actor: Actor, cluster: string): Promise<AlertRules> {
  return rulesOf((await viewCluster(actor, cluster)).row);
}

/** `revision` is the cluster's `settingsRevision` when the form was opened. */
export function saveAlertRules(
  actor: Actor,
  cluster: string,
  input: unknown,
  revision: number,
): Promise<void> {
  return changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const { tx, row, state } = change;
    if (row.settingsRevision !== revision) throw stale(`Cluster ${cluster}`);
    const alertRules = parseInput(alertRulesSchema, input);
    const stored = rulesOf(row).leastSlotsByFlavor;
    const unknown = Object.keys(alertRules.leastSlotsByFlavor).find(
      (name) => !state.flavors.has(name) && !Object.hasOwn(stored, name),
    );
    if (unknown) throw invalid(`Flavor ${unknown} does not exist.`, 'leastSlotsByFlavor');
    await tx.cluster.update({
      where: { id: row.id },
      data: { alertRules, settingsRevision: row.revision },
    });
    await change.audit('cluster.alerts', `Changed the alert rules of ${cluster}`);
    await checkAlertsSoon(tx, row.id);
  });
}
