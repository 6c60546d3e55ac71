import { z } from 'zod';
import { growthIn } from '@/lib/capacity/forecast/forecast';
import { HORIZON_DAYS, LEAST_STEPS, USUAL_DAYS_AHEAD } from '@/lib/capacity/forecast/trend';
import type { Mix } from '@/lib/capacity/what-if/arrivals';
import { churnSchema } from '@/lib/capacity/what-if/churn';
import type { Comparison } from '@/lib/capacity/what-if/compare';
import { type Sizing, sizingSchema } from '@/lib/capacity/what-if/sizing';
import { conflict, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { type LoadedCluster, readCluster } from '../store/read-cluster';
import { forecastFor } from '../usage/forecast';
import { requireCopy } from './copies';
import { askOnce } from './trial';

/** A copy beside its original as that is now, under the same churn. Changes neither. */
export async function compareCopy(
  actor: Actor,
  cluster: string,
  input: unknown,
): Promise<Comparison> {
  authorise(actor, 'see-clusters');
  const churn = parseInput(churnSchema, input);
  const copy = await readCluster({ name: cluster });
  const { originalId } = await requireCopy(runtime().db, copy.row);
  if (!originalId)
    throw conflict('The original has been deleted, so there is nothing to compare with.');
  return askOnce([await readCluster({ id: originalId }), copy], { kind: 'compare', churn });
}

export const hostsQuestionSchema = sizingSchema.extend({
  demand: sizingSchema.shape.demand
    .optional()
    .describe('Left out, it is what the forecast expects.'),
  days: z
    .int()
    .min(1)
    .max(HORIZON_DAYS)
    .default(USUAL_DAYS_AHEAD)
    .describe('How far ahead the forecast is taken.'),
});

/** How many hosts of which kinds a demand needs. Changes nothing, so any cluster may be asked. */
export async function countHostsNeeded(
  actor: Actor,
  cluster: string,
  input: unknown,
): Promise<{ demand: Mix; sizing: Sizing }> {
  authorise(actor, 'see-clusters');
  const { days, demand: stated, ...asked } = parseInput(hostsQuestionSchema, input);
  const loaded = await readCluster({ name: cluster });
  const demand = stated ?? (await expectedDemand(loaded, days));
  const question = parseInput(sizingSchema, { ...asked, demand });
  return { demand, sizing: await askOnce([loaded], { kind: 'size', question }) };
}

async function expectedDemand(cluster: LoadedCluster, days: number): Promise<Mix> {
  const growth = growthIn(await forecastFor(cluster), days);
  if (!growth)
    throw conflict(
      `Cannot tell the demand: the forecast has under ${LEAST_STEPS} days of history.`,
    );
  return growth.filter(({ flavor }) => cluster.state.flavors.has(flavor));
}
