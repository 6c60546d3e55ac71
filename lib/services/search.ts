import { cloudIdIn } from '@/lib/model/cloud-history';
import { groupBy } from '@/lib/model/collections';
import { isPartOfId } from '@/lib/model/listing';
import { may } from '@/lib/model/permissions';
import type { SearchPlace, SearchResult } from '@/lib/model/search-hit';
import type { Actor } from '@/lib/model/user';
import type { Fault } from '@/lib/model/vm';
import { runtime } from '@/lib/platform/runtime';
import { visibleProjects } from './allocations/visibility';
import { listClusterNames } from './inventory/clusters';
import { readCluster } from './store/read-cluster';
import { lookUp } from './tickets/look-up';

const HITS_PER_LIST = 8;

interface List {
  place: SearchPlace;
  items: readonly { name: string; id?: string; cloudId?: string; fault?: Fault }[];
}

/** What the actor may see that has the text in its name or id. The shortest names come first. */
export async function search(actor: Actor, text: string): Promise<SearchResult> {
  const cloudId = cloudIdIn(text);
  const result = await searchStored(actor, cloudId ?? text.trim().toLowerCase());
  if (!cloudId || result.hits.length > 0 || !may(actor, 'see-clusters')) return result;
  return { ...result, ...(await lookUp(actor, cloudId)) };
}

async function searchStored(actor: Actor, wanted: string): Promise<SearchResult> {
  const result: SearchResult = { hits: [], more: [] };
  if (wanted === '') return result;

  for await (const { place, items } of may(actor, 'see-clusters')
    ? everyList(actor)
    : projectLists(actor)) {
    const found = items
      .filter(
        ({ name, id, cloudId, fault }) =>
          name.toLowerCase().includes(wanted) ||
          isPartOfId(wanted, [id, cloudId, fault?.requestId]),
      )
      .sort(shortestFirst);
    for (const { name, id } of found.slice(0, HITS_PER_LIST))
      result.hits.push({ ...place, name, key: id ?? name });
    if (found.length > HITS_PER_LIST)
      result.more.push({ ...place, count: found.length - HITS_PER_LIST });
  }
  result.hits.sort(shortestFirst);
  return result;
}

function shortestFirst(a: { name: string }, b: { name: string }): number {
  return a.name.length - b.name.length;
}

async function* everyList(actor: Actor): AsyncGenerator<List> {
  for (const cluster of await listClusterNames(actor)) {
    const { catalog, vms } = (await readCluster({ name: cluster })).state;
    yield { place: { kind: 'cluster', cluster }, items: [{ name: cluster }] };
    yield { place: { kind: 'host', cluster }, items: catalog.hosts };
    yield { place: { kind: 'vm', cluster }, items: [...vms.values()] };
    yield { place: { kind: 'flavor', cluster }, items: catalog.flavors };
    yield { place: { kind: 'project', cluster }, items: catalog.projects };
    yield { place: { kind: 'aggregate', cluster }, items: catalog.aggregates };
    yield { place: { kind: 'group', cluster }, items: catalog.groups };
  }
}

async function* projectLists(actor: Actor): AsyncGenerator<List> {
  const visible = await runtime().db.project.findMany({
    where: visibleProjects(actor),
    select: { name: true, clusterId: true },
  });
  for (const [id, projects] of groupBy(visible, ({ clusterId }) => clusterId)) {
    const { row, state } = await readCluster({ id });
    const vmsOf = groupBy([...state.vms.values()], (vm) => vm.project);
    for (const { name } of projects) {
      const within = { cluster: row.name, project: name };
      yield { place: { kind: 'project', ...within }, items: [{ name }] };
      yield { place: { kind: 'vm', ...within }, items: vmsOf.get(name) ?? [] };
    }
  }
}
