'use server';

import { act } from '@/app/_server/doors';
import { readForm } from '@/app/_server/form';
import { clusterPaths } from '@/components/paths';
import type { Failure } from '@/components/ui/action-result';
import type { Tested } from '@/components/usage/SourceForm';
import { removeUsageSource, saveUsageSource, testUsageSource } from '@/lib/services/usage/source';

function readSource(data: FormData) {
  const form = readForm(data);
  const queries = (subject: string) => ({
    cpu: form.text(`${subject}.cpu`),
    memory: form.text(`${subject}.memory`),
    label: form.text(`${subject}.label`),
  });
  return {
    url: form.text('url'),
    username: form.optional('username'),
    // Spaces may be part of it.
    secret: form.raw('secret') || undefined,
    removeSecret: form.flag('removeSecret'),
    ca: form.optional('ca'),
    host: queries('host'),
    vm: queries('vm'),
  };
}

export async function testSourceAction(cluster: string, data: FormData): Promise<Tested | Failure> {
  let tested: Tested = { summary: '', problems: [] };
  const failure = await act(async (actor) => {
    tested = await testUsageSource(actor, cluster, readSource(data));
  });
  return failure ?? tested;
}

export async function saveSourceAction(cluster: string, data: FormData) {
  return act(async (actor) => {
    await saveUsageSource(actor, cluster, readSource(data));
    return clusterPaths(cluster).usage;
  });
}

export async function removeSourceAction(cluster: string) {
  return act(async (actor) => {
    await removeUsageSource(actor, cluster);
    return clusterPaths(cluster).usage;
  });
}
