import type { SearchHit } from '@/lib/model/search-hit';
import type { Actor } from '@/lib/model/user';
import { listClusterNames } from './inventory/clusters';
import { readCluster } from './store/read-cluster';

const HITS_PER_KIND = 8;

/** Hosts, VMs and flavors whose name contains the text. The shortest names come first. */
export async function search(actor: Actor, text: string): Promise<SearchHit[]> {
  const clusters = await listClusterNames(actor);
  const wanted = text.trim().toLowerCase();
  if (wanted === '') return [];

  const hits: SearchHit[] = [];
  for (const cluster of clusters) {
    const { state } = await readCluster({ name: cluster });
    const kinds = [
      ['host', state.hosts],
      ['vm', [...state.vms.values()]],
      ['flavor', state.catalog.flavors],
    ] as const;
    for (const [kind, items] of kinds) {
      const found = items
        .filter(({ name }) => name.toLowerCase().includes(wanted))
        .sort((a, b) => a.name.length - b.name.length)
        .slice(0, HITS_PER_KIND);
      hits.push(
        ...found.map((item) => ({
          kind,
          cluster,
          name: item.name,
          key: 'id' in item ? item.id : item.name,
        })),
      );
    }
  }
  return hits.sort((a, b) => a.name.length - b.name.length);
}
