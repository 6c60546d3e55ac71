'use server';

import { act, actOnForm } from '@/app/_server/doors';
import { clusterPaths, withQuery } from '@/components/paths';
import { invalid } from '@/lib/model/errors';
import { deleteClass, saveClass, saveUseReview } from '@/lib/services/inventory/flavor-classes';
import { deleteFlavor, saveFlavor } from '@/lib/services/inventory/flavors';
import { installProposedFlavors } from '@/lib/services/inventory/install-flavors';
import { readFlavor } from './read-flavor';

export async function saveFlavorAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    if (form.text('projects') !== '' && !form.flag('isPrivate'))
      throw invalid(
        'Only a private flavor has projects. Tick Private, or empty the list.',
        'projects',
      );
    await saveFlavor(actor, cluster, readFlavor(form), form);
    return clusterPaths(cluster).flavors;
  });
}

export async function deleteFlavorAction(cluster: string, name: string, consent?: string) {
  return act(async (actor) => {
    await deleteFlavor(actor, cluster, name, consent);
    return clusterPaths(cluster).flavors;
  });
}

export async function installFlavorsAction(cluster: string, consent?: string) {
  return act(async (actor) => {
    await installProposedFlavors(actor, cluster, consent);
  });
}

function classesTab(cluster: string): string {
  return withQuery(clusterPaths(cluster).flavors, { tab: 'classes' });
}

export async function saveClassAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const flavorClass = {
      name: form.text('name'),
      description: form.text('description'),
      needsGrant: form.flag('needsGrant'),
      judgedBy: form.optional('judgedBy'),
      diskIops: form.number('diskIops'),
      diskMiBPerSecond: form.number('diskMiBPerSecond'),
    };
    await saveClass(actor, cluster, flavorClass, form.revision);
    return classesTab(cluster);
  });
}

export async function deleteClassAction(cluster: string, name: string) {
  return act(async (actor) => {
    await deleteClass(actor, cluster, name);
    return classesTab(cluster);
  });
}

export async function saveUseReviewAction(cluster: string, data: FormData) {
  return actOnForm(data, async (actor, form) => {
    const settings = {
      cpuPercent: form.number('cpuPercent'),
      memoryPercent: form.number('memoryPercent'),
      days: form.number('days'),
    };
    await saveUseReview(actor, cluster, settings, form.revision ?? -1);
    return `${classesTab(cluster)}&saved`;
  });
}
