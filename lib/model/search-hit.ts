export type SearchKind =
  'cluster' | 'host' | 'vm' | 'flavor' | 'project' | 'aggregate' | 'group' | 'failure';

/** Where something is listed. */
export interface SearchPlace {
  kind: SearchKind;
  cluster: string;
  /** Given for those who see it only on that project's page. */
  project?: string;
}

export interface SearchHit extends SearchPlace {
  name: string;
  /** A VM's id, and otherwise the name. */
  key: string;
}

export interface SearchResult {
  hits: SearchHit[];
  /** The lists that have more matches than `hits` holds, and how many more. */
  more: (SearchPlace & { count: number })[];
  /** Why a cloud could not be asked about an id, a sentence for each. */
  unanswered?: string[];
}
