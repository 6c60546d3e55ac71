import { redirect } from 'next/navigation';
import { load } from '@/app/_server/doors';
import { clusterPaths } from '@/components/paths';
import { listClusterNames } from '@/lib/services/inventory/clusters';

export default async function Home() {
  const start = await load(async (actor) => {
    if (actor.role === 'tenant') return '/projects';
    if (actor.role === 'reviewer') return '/requests';
    const [first] = await listClusterNames(actor);
    return first ? clusterPaths(first).overview : '/clusters';
  });
  redirect(start);
}
