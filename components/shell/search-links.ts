import { cloudIdIn, isRequestId } from '@/lib/model/cloud-history';
import { projectPath } from '@/lib/model/paths';
import type { SearchHit, SearchKind, SearchPlace, SearchResult } from '@/lib/model/search-hit';
import { count } from '@/lib/model/words';
import { clusterPaths, withQuery } from '../paths';

export interface SearchLink {
  label: string;
  href: string;
  /** What it is, and where. */
  note: string;
}

const KINDS = {
  cluster: { label: 'Cluster', noun: 'cluster', list: 'overview' },
  host: { label: 'Host', noun: 'host', list: 'hosts' },
  vm: { label: 'VM', noun: 'VM', list: 'vms' },
  flavor: { label: 'Flavor', noun: 'flavor', list: 'flavors' },
  project: { label: 'Project', noun: 'project', list: 'projects' },
  aggregate: { label: 'Aggregate', noun: 'aggregate', list: 'aggregates' },
  group: { label: 'Server group', noun: 'server group', list: 'groups' },
  failure: { label: 'Failed request, since deleted,', noun: 'failed request', list: 'failures' },
} as const satisfies Record<SearchKind, object>;

function listOf({ kind, cluster, project }: SearchPlace): string {
  return project === undefined
    ? clusterPaths(cluster)[KINDS[kind].list]
    : projectPath(cluster, project);
}

function hrefOf(hit: SearchHit): string {
  const { kind, cluster, project, key, name } = hit;
  if (project !== undefined) return withQuery(listOf(hit), { q: kind === 'vm' ? name : null });
  if (kind === 'failure') return withQuery(listOf(hit), { server: key });
  if (kind === 'host' || kind === 'vm') return clusterPaths(cluster)[kind](key);
  return withQuery(listOf(hit), { edit: kind === 'cluster' ? null : key });
}

function whereIs({ kind, cluster, project }: SearchPlace): string {
  if (kind === 'cluster') return '';
  return ` in ${kind === 'vm' ? (project ?? cluster) : cluster}`;
}

export function linksOf({ hits, more }: SearchResult, text: string): SearchLink[] {
  const links = [
    ...hits.map((hit) => ({
      label: hit.name,
      href: hrefOf(hit),
      note: KINDS[hit.kind].label + whereIs(hit),
    })),
    ...more.map((rest) => ({
      label: count(rest.count, `more ${KINDS[rest.kind].noun}`) + whereIs(rest),
      href: withQuery(listOf(rest), { q: text }),
      note: 'Show all',
    })),
  ];
  // Two VMs of one name in a project lead to one list.
  return [...new Map(links.map((link) => [link.href, link])).values()];
}

/** The page that a server's id or a request's id leads to. Null for other text, and if several have it. */
export function destinationOf({ hits }: SearchResult, text: string): string | null {
  const [hit, another] = cloudIdIn(text) ? hits : [];
  return hit && !another && (hit.kind === 'vm' || hit.kind === 'failure') ? hrefOf(hit) : null;
}

/** Why an id found nothing. */
export function describeNoHit({ unanswered = [] }: SearchResult, text: string): string {
  const id = cloudIdIn(text);
  if (!id) return 'Nothing has that name.';
  if (unanswered.length > 0) return `Cannot tell whose id that is. ${unanswered.join(' ')}`;
  return isRequestId(id)
    ? "No recent request has that id. Try the server's own id."
    : 'No server has that id.';
}
