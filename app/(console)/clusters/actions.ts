'use server';

import { act, actOnForm } from '@/app/_server/doors';
import { type FormReader, readForm } from '@/app/_server/form';
import { clusterPaths, withQuery } from '@/components/paths';
import type { HostCatalog } from '@/lib/formats/host-names';
import { parseEntitlementLevels } from '@/lib/scheduler/entitlement';
import { createCluster, deleteCluster, updateCluster } from '@/lib/services/inventory/clusters';
import { getCluster } from '@/lib/services/queries/cluster';

function readCluster(form: FormReader, catalog?: HostCatalog) {
  return {
    name: form.text('name'),
    description: form.text('description'),
    settings: {
      platform: form.text('settings.platform'),
      novaRelease: form.number('settings.novaRelease'),
      cellOrder: form.text('settings.cellOrder'),
      publicIps: form.number('settings.publicIps'),
      priorityEnforced: form.flag('settings.priorityEnforced'),
      resizesOnSameHost: form.flag('settings.resizesOnSameHost') || undefined,
      entitlementLevels: parseEntitlementLevels(form.text('entitlementLevels')),
      simulation: {
        copyMiBPerSecond: form.number('settings.simulation.copyMiBPerSecond'),
        failingHosts: form.hostNames('settings.simulation.failingHosts', catalog),
        usage: form.flag('settings.simulation.usage'),
      },
    },
  };
}

export async function createClusterAction(data: FormData) {
  return act(async (actor) => {
    const { name } = await createCluster(actor, readCluster(readForm(data)));
    return clusterPaths(name).fleet;
  });
}

export async function updateClusterAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const view = await getCluster(actor, cluster);
    const entered = readCluster(form, view);
    // Other forms hold the rest of the settings.
    const changed = { ...entered, settings: { ...view.settings, ...entered.settings } };
    const { name } = await updateCluster(
      actor,
      cluster,
      changed,
      form.revision ?? -1,
      form.confirmed,
    );
    return withQuery(clusterPaths(name).settings, { saved: form.revision });
  });
}

export async function deleteClusterAction(cluster: string) {
  return act(async (actor) => {
    await deleteCluster(actor, cluster, { confirmed: true });
    return '/clusters';
  });
}
