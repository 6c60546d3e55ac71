import { redirect } from 'next/navigation';
import { load } from '@/app/_server/doors';
import { clusterPaths } from '@/components/paths';
import { listClusterNames } from '@/lib/services/inventory/clusters';

export default async function Home() {
  const start = await load(async (actor) => {
    if (actor.role !== 'admin') return '/projects';
    const [only, another] = await listClusterNames(actor);
    return only && !another ? clusterPaths(only).overview : '/clusters';
  });
  redirect(start);
}
