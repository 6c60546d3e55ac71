import { z } from 'zod';
import { breakage } from '@/lib/capacity/effect/broken-rules';
import { brokenBetween, withSplit } from '@/lib/capacity/split-preview';
import { type Consent, requireConsent } from '@/lib/model/consent';
import { cpuSetSchema } from '@/lib/model/cpu-set';
import { conflict, parseInput } from '@/lib/model/errors';
import { ratioSchema } from '@/lib/model/fields';
import { type Host, hostSchema } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import type { Actor } from '@/lib/model/user';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { excerpt } from '@/lib/scheduler/state/excerpt';
import { authorise } from '../access';
import { viewCluster } from '../store/read-cluster';
import { getItem } from './catalog';
import { saveHost } from './hosts';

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
  consent?: Consent,
): Promise<Host> {
  authorise(actor, 'administer');
  const { item } = await getItem(actor, cluster, 'hosts', host);
  const settings = parseInput(splitSchema, input);
  if (!hasKnownLayout(item))
    throw conflict(`The layout of ${host} is unknown, so its CPUs cannot be named.`);
  const changed = parseInput(hostSchema, withSplit(item, settings));

  // This names the same VMs as the designer does. Saving checks again, under the lock.
  const scene = excerpt((await viewCluster(actor, cluster)).state, [host]);
  const after = new ClusterState({ ...scene, hosts: [changed] });
  requireConsent(breakage(brokenBetween(new ClusterState(scene), after), true));
  return saveHost(actor, cluster, changed, revision, consent);
}
