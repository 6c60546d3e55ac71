'use server';

import { act } from '@/app/_server/doors';
import { readForm } from '@/app/_server/form';
import { clusterPaths } from '@/components/paths';
import { deleteFlavor, saveFlavor } from '@/lib/services/inventory/flavors';

export async function saveFlavorAction(cluster: string, data: FormData) {
  return act(async (actor) => {
    const form = readForm(data);
    const flavor = {
      name: form.text('name'),
      class: form.optional('class'),
      vcpus: form.number('vcpus'),
      memoryMiB: form.number('memoryMiB'),
      diskGiB: form.number('diskGiB'),
      ephemeralGiB: form.number('ephemeralGiB'),
      extraSpecs: form.pairs('extraSpecs'),
    };
    await saveFlavor(actor, cluster, flavor, form);
    return clusterPaths(cluster).flavors;
  });
}

export async function deleteFlavorAction(cluster: string, name: string) {
  return act(async (actor) => {
    await deleteFlavor(actor, cluster, name);
    return clusterPaths(cluster).flavors;
  });
}
