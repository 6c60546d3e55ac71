import { z } from 'zod';
import { POLICY_GOALS } from '@/lib/model/cluster';
import { invalid, parseInput, stale } from '@/lib/model/errors';
import { planningSchema } from '@/lib/model/planning';
import type { Actor } from '@/lib/model/user';
import { changeCluster } from '../store/cluster-change';
import { refreshSoon } from './recommend';

/** `revision` is the cluster's `settingsRevision` when the form was opened. */
export function savePlanning(
  actor: Actor,
  name: string,
  input: { goal: unknown; planning: unknown },
  revision: number,
): Promise<void> {
  return changeCluster(actor, { name }, async (change) => {
    const { row, state } = change;
    if (row.settingsRevision !== revision) throw stale(`Cluster ${name}`);
    const { goal } = parseInput(z.object({ goal: z.enum(POLICY_GOALS) }), input);
    const planning = parseInput(planningSchema, input.planning);
    const { cluster } = state.catalog;
    const policy = goal === state.policy.goal ? cluster.policy : { ...state.policy, goal };
    const flavors = { flavor: planning.flavor, 'reserve.flavor': planning.reserve?.flavor };
    for (const [field, flavor] of Object.entries(flavors)) {
      if (flavor && !state.flavors.has(flavor))
        throw invalid(`Flavor ${flavor} does not exist.`, field);
    }
    await change.saveCluster({ ...cluster, policy, settings: { ...state.settings, planning } });
    const mode = planning.automatic.enabled ? 'on' : 'off';
    await change.audit(
      'cluster.planning',
      `Changed how ${name} is planned. Automatic mode is ${mode}`,
    );
    await refreshSoon(change);
  });
}
