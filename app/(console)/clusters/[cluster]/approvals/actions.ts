'use server';

import { act, actOnForm } from '@/app/_server/doors';
import type { FormReader } from '@/app/_server/form';
import { clusterPaths } from '@/components/paths';
import { inCluster } from '@/lib/model/paths';
import { timeInZone } from '@/lib/model/window';
import { carryOutApproved } from '@/lib/services/approvals/carry-out';
import {
  decideApproval,
  setApprovalRequired,
  withdrawApproval,
} from '@/lib/services/approvals/decide';
import { askToStartRun } from '@/lib/services/maintenance/approval';
import { askToRunPlan } from '@/lib/services/plans/approval';
import { askForAutomaticMode } from '@/lib/services/plans/automatic-approval';
import { getCluster } from '@/lib/services/queries/cluster';

export async function decideApprovalAction(cluster: string, id: string, data: FormData) {
  return actOnForm(data, (actor, form) => {
    const verdict = form.text('intent') === 'approve' ? 'approved' : 'declined';
    return decideApproval(actor, cluster, id, verdict, { comment: form.text('comment') });
  });
}

export async function withdrawApprovalAction(cluster: string, id: string) {
  return act((actor) => withdrawApproval(actor, cluster, id));
}

export async function carryOutAction(cluster: string, id: string) {
  return act(async (actor) => inCluster(cluster, await carryOutApproved(actor, cluster, id)));
}

export async function requireApprovalAction(cluster: string, isRequired: boolean) {
  return act((actor) => setApprovalRequired(actor, cluster, isRequired));
}

function readTime(form: FormReader, name: string): string | undefined {
  return form.optional(name) && timeInZone(form.text(name), 'UTC');
}

function readBounds(form: FormReader) {
  return {
    comment: form.text('comment'),
    moves: form.number('moves'),
    until: readTime(form, 'until'),
  };
}

export async function askToRunPlanAction(cluster: string, id: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const hosts = form.hostNames('hosts', await getCluster(actor, cluster));
    await askToRunPlan(actor, cluster, id, {
      ...readBounds(form),
      hosts: form.flag('anyHost') ? null : hosts,
      from: readTime(form, 'from'),
    });
    return clusterPaths(cluster).plan(id);
  });
}

export async function askToStartRunAction(cluster: string, id: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    await askToStartRun(actor, cluster, id, readBounds(form));
    return clusterPaths(cluster).maintenanceRun(id);
  });
}

export async function askForAutomaticModeAction(cluster: string) {
  return act(async (actor) =>
    clusterPaths(cluster).approval(await askForAutomaticMode(actor, cluster, {})),
  );
}
