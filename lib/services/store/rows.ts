import type { Cluster, ClusterSettings, Policy } from '@/lib/model/cluster';
import type { Flavor } from '@/lib/model/flavor';
import type { Host } from '@/lib/model/host';
import type { Snapshot } from '@/lib/model/snapshot';
import type { CellPlacement, Placement, Vm, VmOptions, VmState } from '@/lib/model/vm';
import type { Transaction } from '@/lib/platform/database/client';
import { type Cluster as ClusterRow, Prisma } from '@/lib/platform/database/generated/client';

/* Rows to model objects and back. JSON columns were checked on the way in, so they are trusted. */

export type { ClusterRow };

/** Leaves out the clusters that are still being filled. Every list of clusters needs it. */
export const PUBLISHED = { stagedUntil: null } satisfies Prisma.ClusterWhereInput;

export const CATALOG = {
  hosts: { table: 'Host', noun: 'host' },
  aggregates: { table: 'Aggregate', noun: 'aggregate' },
  flavors: { table: 'Flavor', noun: 'flavor' },
  projects: { table: 'Project', noun: 'project' },
  groups: { table: 'ServerGroup', noun: 'group' },
} as const;

/** The things besides VMs that a cluster holds. Their tables have the same columns. */
export type CatalogKind = keyof typeof CATALOG;
export type CatalogItem<Kind extends CatalogKind> = Snapshot[Kind][number];
export const CATALOG_KINDS = Object.keys(CATALOG) as CatalogKind[];

export function toCluster({ name, description, settings, policy }: ClusterRow): Cluster {
  return {
    name,
    description,
    settings: settings as ClusterSettings,
    policy: policy as Policy | null,
  };
}

export async function readItems<Kind extends CatalogKind>(
  tx: Transaction,
  clusterId: string,
  kind: Kind,
  afterRevision = -1,
): Promise<CatalogItem<Kind>[]> {
  // As text, because Prisma would walk every nested value of a JSON column.
  const rows = await tx.$queryRawUnsafe<{ spec: string }[]>(
    `SELECT spec::text FROM "${CATALOG[kind].table}" WHERE "clusterId" = $1 AND revision > $2`,
    clusterId,
    afterRevision,
  );
  return rows.map((row) => JSON.parse(row.spec));
}

/** A page of a table's rows in the order of their keys. No key is empty, so the first page follows ''. */
export interface Page {
  afterKey: string;
  size: number;
}

export async function readHostPage(
  tx: Transaction,
  clusterId: string,
  { afterKey, size }: Page,
): Promise<Host[]> {
  const rows = await tx.$queryRaw<{ spec: string }[]>`
    SELECT spec::text FROM "Host" WHERE "clusterId" = ${clusterId} AND name > ${afterKey}
    ORDER BY name LIMIT ${size}`;
  return rows.map((row) => JSON.parse(row.spec));
}

export async function readItem<Kind extends CatalogKind>(
  tx: Transaction,
  clusterId: string,
  kind: Kind,
  name: string,
): Promise<{ item: CatalogItem<Kind>; revision: number } | undefined> {
  const rows = await tx.$queryRawUnsafe<{ item: CatalogItem<Kind>; revision: number }[]>(
    `SELECT spec AS item, revision FROM "${CATALOG[kind].table}" WHERE "clusterId" = $1 AND name = $2`,
    clusterId,
    name,
  );
  return rows[0];
}

interface VmColumns {
  id: string;
  projectName: string;
  groupName: string | null;
  options: Omit<VmOptions, 'project' | 'group'>;
  flavor: Flavor;
  state: VmState;
  hostName: string | null;
  cells: CellPlacement[];
  claim: Placement | null;
}

export function toVmColumns(vm: Vm): VmColumns {
  const { id, project, group, flavor, state, placement, claim, ...options } = vm;
  return {
    id,
    projectName: project,
    groupName: group,
    options,
    flavor,
    state,
    hostName: placement?.host ?? null,
    cells: placement?.cells ?? [],
    claim,
  };
}

/** Makes VMs with equal flavors share one object, and so one parsed shape. */
export type KnownFlavors = Map<string, Flavor>;

export function readVms(
  tx: Transaction,
  clusterId: string,
  afterRevision: number,
  flavors: KnownFlavors,
): Promise<Vm[]> {
  return selectVms(
    tx,
    Prisma.sql`"clusterId" = ${clusterId} AND revision > ${afterRevision}`,
    flavors,
  );
}

export function readVmPage(
  tx: Transaction,
  clusterId: string,
  { afterKey, size }: Page,
  flavors: KnownFlavors,
): Promise<Vm[]> {
  const page = Prisma.sql`"clusterId" = ${clusterId} AND id > ${afterKey} ORDER BY id LIMIT ${size}`;
  return selectVms(tx, page, flavors);
}

type JsonColumn = 'options' | 'flavor' | 'cells';
type VmRow = Omit<VmColumns, JsonColumn | 'claim'> &
  Record<JsonColumn, string> & { claim: string | null };

async function selectVms(tx: Transaction, which: Prisma.Sql, flavors: KnownFlavors): Promise<Vm[]> {
  const rows = await tx.$queryRaw<VmRow[]>`
    SELECT id, "projectName", "groupName", state, "hostName",
      options::text, flavor::text, cells::text, claim::text
    FROM (SELECT * FROM "Vm" WHERE ${which}) vm`;
  return rows.map((row) => {
    const flavor: Flavor = flavors.get(row.flavor) ?? JSON.parse(row.flavor);
    flavors.set(row.flavor, flavor);
    return {
      id: row.id,
      ...JSON.parse(row.options),
      project: row.projectName,
      group: row.groupName,
      flavor,
      state: row.state,
      placement:
        row.hostName === null ? null : { host: row.hostName, cells: JSON.parse(row.cells) },
      claim: row.claim === null ? null : JSON.parse(row.claim),
    };
  });
}
