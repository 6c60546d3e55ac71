import { z } from 'zod';
import { POLICY_GOALS } from '@/lib/model/cluster';
import { propertyOf } from '@/lib/model/collections';
import { invalid, parseInput, stale } from '@/lib/model/errors';
import {
  AUTOMATIC_RANGES,
  describePlanning,
  type Planning,
  planningSchema,
} from '@/lib/model/planning';
import type { Actor } from '@/lib/model/user';
import { formatNumber } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { changeCluster } from '../store/cluster-change';
import { renewAutomaticApproval } from './automatic-approval';
import { refreshSoon } from './recommend';

/** `revision` is the cluster's `settingsRevision` when the form was opened. */
export function savePlanning(
  actor: Actor,
  name: string,
  input: { goal: unknown; planning: unknown },
  revision: number,
): Promise<void> {
  return changeCluster(actor, 'configure', { name }, async (change) => {
    const { row, state } = change;
    if (row.settingsRevision !== revision) throw stale(`Cluster ${name}`);
    const { goal } = parseInput(z.object({ goal: z.enum(POLICY_GOALS) }), input);
    checkRanges(state, input.planning);
    const planning = parseInput(planningSchema, input.planning);
    checkFlavors(state, planning);
    const { cluster } = state.catalog;
    const policy = goal === state.policy.goal ? cluster.policy : { ...state.policy, goal };
    await change.saveCluster({ ...cluster, policy, settings: { ...state.settings, planning } });

    const before = describePlanning(state.policy.goal, state.settings.planning);
    const changes = Object.entries(describePlanning(goal, planning))
      .filter(([what, value]) => before[what] !== value)
      .map(([what, value]) => `${what} from ${before[what]} to ${value}`);
    const summary =
      changes.length === 0
        ? `Saved the planning settings of ${name} unchanged`
        : `Changed the planning settings of ${name}: ${changes.join('; ')}`;
    await change.audit('cluster.planning', summary);
    await renewAutomaticApproval(change, goal, planning);
    await refreshSoon(change);
  });
}

/* Only what changes is checked, so that nothing stored stands in the way of switching automatic mode off. */

const RANGED = [
  { key: 'minGain', what: 'The least gain', unit: '' },
  { key: 'coolDownMinutes', what: 'The cool-down', unit: ' minutes' },
] as const;

function checkRanges({ settings }: ClusterState, planning: unknown): void {
  for (const { key, what, unit } of RANGED) {
    const value = propertyOf(propertyOf(planning, 'automatic'), key);
    const { min, max } = AUTOMATIC_RANGES[key];
    if (typeof value !== 'number' || value === settings.planning.automatic[key]) continue;
    if (value >= min && value <= max) continue;
    const message = `${what} must be from ${formatNumber(min)} to ${formatNumber(max)}${unit}.`;
    throw invalid(message, `automatic.${key}`);
  }
}

function checkFlavors({ settings, flavors }: ClusterState, { flavor, reserve }: Planning): void {
  const stored = settings.planning;
  const named = [
    { field: 'flavor', name: flavor, before: stored.flavor },
    { field: 'reserve.flavor', name: reserve?.flavor, before: stored.reserve?.flavor },
  ];
  for (const { field, name, before } of named) {
    if (name && name !== before && !flavors.has(name))
      throw invalid(`Flavor ${name} does not exist.`, field);
  }
}
