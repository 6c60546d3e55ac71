'use server';

import { act, actOnForm } from '@/app/_server/doors';
import type { FormReader } from '@/app/_server/form';
import { clusterPaths, withQuery } from '@/components/paths';
import type { HostCatalog } from '@/lib/formats/host-names';
import { HeadroomError, invalid } from '@/lib/model/errors';
import { count } from '@/lib/model/words';
import { getCluster } from '@/lib/services/queries/cluster';
import { createVm, deleteVm, stopVm, updateVm } from '@/lib/services/vms/lifecycle';
import { type Move, migrateVm } from '@/lib/services/vms/move';
import { repinHost, repinVm } from '@/lib/services/vms/repin';
import { answerResize, makeRoomToResize, resizeVm } from '@/lib/services/vms/resize';
import { startVms } from '@/lib/services/vms/start';

export async function createVmAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const { id } = await createVm(actor, cluster, {
      ...readVmOptions(form, await getCluster(actor, cluster)),
      flavor: form.text('flavor'),
    });
    return clusterPaths(cluster).vm(id);
  });
}

export async function updateVmAction(cluster: string, id: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const options = readVmOptions(form, await getCluster(actor, cluster));
    await updateVm(actor, cluster, id, options, form.revision ?? -1, form.confirmed);
    return clusterPaths(cluster).vm(id);
  });
}

/** A refused start leads to the reasons, and to what would help. */
export async function startVmAction(cluster: string, id: string, consent?: string) {
  return act(async (actor) => {
    const [result] = await startVms(actor, cluster, [id], consent);
    return result?.host ? undefined : withQuery(clusterPaths(cluster).fit, { vm: id });
  });
}

export async function startSelectedAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const ids = form.all('vm');
    if (ids.length === 0) throw invalid('Tick the stopped VMs that are to start.');
    const refused = (await startVms(actor, cluster, ids, form.confirmed)).filter(
      (result) => !result.host,
    );
    if (refused.length === 0) return;
    const message = `${count(ids.length - refused.length, 'VM is', 'VMs are')} starting. No host can take these; open one to see why:`;
    throw new HeadroomError(
      'conflict',
      message,
      undefined,
      refused.map((result) => result.vmName),
    );
  });
}

export async function stopVmAction(cluster: string, id: string) {
  return act(async (actor) => {
    await stopVm(actor, cluster, id);
  });
}

export async function deleteVmAction(cluster: string, id: string) {
  return act(async (actor) => {
    await deleteVm(actor, cluster, id);
    return clusterPaths(cluster).vms;
  });
}

export async function migrateVmAction(
  cluster: string,
  id: string,
  { from, to }: Move,
  terms: { allowCold: boolean; cold: boolean },
) {
  return act(async (actor) => {
    await migrateVm(actor, cluster, id, { from, to }, terms);
    return clusterPaths(cluster).vm(id);
  });
}

function readVmOptions(form: FormReader, catalog: HostCatalog) {
  const rule = form.optional('hostAffinity.rule');
  if (!rule && form.optional('hostAffinity.hosts'))
    throw invalid('Choose a rule for these hosts, or clear them.', 'hostAffinity.rule');
  return {
    name: form.text('name'),
    project: form.text('project'),
    priority: form.optional('priority'),
    group: form.optional('group'),
    zone: form.optional('zone'),
    mayLeaveZone: form.flag('mayLeaveZone') || undefined,
    mayCopyDisks: form.flag('mayCopyDisks') || undefined,
    hostAffinity: rule && { rule, hosts: form.hostNames('hostAffinity.hosts', catalog) },
    movable: !form.flag('doNotMove'),
    highlyAvailable: form.flag('highlyAvailable'),
    publicIp: form.flag('publicIp'),
  };
}

export async function resizeVmAction(
  cluster: string,
  id: string,
  change: { flavor: string; from: string },
) {
  return act(async (actor) => {
    await resizeVm(actor, cluster, id, change);
    return clusterPaths(cluster).vm(id);
  });
}

export async function makeRoomToResizeAction(cluster: string, id: string, flavor: string) {
  return act(async (actor) =>
    clusterPaths(cluster).plan(await makeRoomToResize(actor, cluster, id, flavor)),
  );
}

export async function answerResizeAction(
  cluster: string,
  id: string,
  answer: 'confirm' | 'revert',
) {
  return act(async (actor) => {
    await answerResize(actor, cluster, id, answer);
  });
}

export async function repinVmAction(cluster: string, id: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    await repinVm(actor, cluster, id, { cpus: form.optional('cpus') });
    return clusterPaths(cluster).vm(id);
  });
}

export async function repinHostAction(cluster: string, host: string) {
  return act(async (actor) => {
    await repinHost(actor, cluster, host);
  });
}
