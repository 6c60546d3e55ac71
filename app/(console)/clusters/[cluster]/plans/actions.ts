'use server';

import { act } from '@/app/_server/doors';
import { clusterPaths } from '@/components/paths';
import { makeRoom } from '@/lib/services/plans/make-room';
import { runStep } from '@/lib/services/plans/run-step';

export async function runStepAction(cluster: string, planId: string, index: number) {
  return act(async (actor) => {
    await runStep(actor, cluster, planId, index);
  });
}

export async function planAgainAction(cluster: string, vmId: string) {
  return act(async (actor) => clusterPaths(cluster).plan(await makeRoom(actor, cluster, { vmId })));
}
