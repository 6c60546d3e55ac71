'use server';

import type { z } from 'zod';
import { act, actOnForm } from '@/app/_server/doors';
import { clusterPaths } from '@/components/paths';
import { nameOf } from '@/lib/model/collections';
import { timeInZone } from '@/lib/model/window';
import {
  type amendmentSchema,
  amendRun,
  cancelRun,
  createRun,
  discardRun,
  handOverAgain,
  includeHost,
  markDone,
  pauseRun,
  skipHost,
  startRun,
} from '@/lib/services/maintenance/control';
import { getCluster } from '@/lib/services/queries/cluster';

export async function createRunAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const timeZone = form.text('timeZone');
    const startAt = form.optional('startAt');
    const [from, until] = [form.text('window.from'), form.text('window.until')];
    const [url, secret] = [form.text('webhook.url'), form.raw('webhook.secret')];
    const numbers = [
      'maxHostsOut',
      'maxHostsOutPerZone',
      'maxMovesPerProject',
      'hostMinutes',
      'patienceMinutes',
    ];
    const view = await getCluster(actor, cluster);
    const named = form.hostNames('hosts', view);
    const id = await createRun(actor, cluster, {
      reason: form.text('reason'),
      hosts: named.length === 0 && form.flag('allHosts') ? view.hosts.map(nameOf) : named,
      aggregate: form.optional('aggregate'),
      zone: form.optional('zone'),
      trait: form.optional('trait'),
      ...Object.fromEntries(numbers.map((name) => [name, form.number(name)])),
      failureReserve: form.flag('failureReserve'),
      timeZone,
      startAt: startAt && timeInZone(startAt, timeZone),
      window: from || until ? { from, until, days: form.all('window.days') } : null,
      webhook: url || secret ? { url, secret } : undefined,
    });
    return clusterPaths(cluster).maintenanceRun(id);
  });
}

export async function startRunAction(cluster: string, id: string) {
  return act((actor) => startRun(actor, cluster, id));
}

export async function pauseRunAction(cluster: string, id: string) {
  return act((actor) => pauseRun(actor, cluster, id));
}

export async function cancelRunAction(cluster: string, id: string) {
  return act((actor) => cancelRun(actor, cluster, id));
}

export async function discardRunAction(cluster: string, id: string) {
  return act(async (actor) => {
    await discardRun(actor, cluster, id);
    return clusterPaths(cluster).maintenance;
  });
}

export async function amendRunAction(
  cluster: string,
  id: string,
  amendment: z.input<typeof amendmentSchema>,
) {
  return act((actor) => amendRun(actor, cluster, id, amendment));
}

export async function skipHostAction(cluster: string, id: string, host: string) {
  return act((actor) => skipHost(actor, cluster, id, host));
}

export async function includeHostAction(cluster: string, id: string, host: string) {
  return act((actor) => includeHost(actor, cluster, id, host));
}

export async function markDoneAction(cluster: string, id: string, host: string) {
  return act((actor) => markDone(actor, cluster, id, host));
}

export async function handOverAgainAction(cluster: string, id: string, host: string) {
  return act((actor) => handOverAgain(actor, cluster, id, host));
}
