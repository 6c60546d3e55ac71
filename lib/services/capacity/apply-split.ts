import { z } from 'zod';
import { withSplit } from '@/lib/capacity/split-preview';
import { cpuSetSchema } from '@/lib/model/cpu-set';
import { conflict, parseInput } from '@/lib/model/errors';
import { ratioSchema } from '@/lib/model/fields';
import type { Host } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import type { Actor } from '@/lib/model/user';
import { getItem } from '../inventory/catalog';
import { saveHost } from '../inventory/hosts';

const splitSchema = z.strictObject({
  dedicatedSet: cpuSetSchema,
  sharedSet: cpuSetSchema,
  cpuRatio: ratioSchema,
  priorityMix: z.boolean(),
});

/** Refuses a split that would break VMs, with their names, and any split on a real cloud. */
export async function applySplit(
  actor: Actor,
  cluster: string,
  host: string,
  input: unknown,
  revision: number,
): Promise<Host> {
  const { item } = await getItem(actor, cluster, 'hosts', host);
  const settings = parseInput(splitSchema, input);
  if (!hasKnownLayout(item))
    throw conflict(`The layout of ${host} is unknown, so its CPUs cannot be named.`);
  return saveHost(actor, cluster, withSplit(item, settings), revision);
}
