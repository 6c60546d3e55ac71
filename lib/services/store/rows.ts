import type { Cluster, ClusterSettings, Policy } from '@/lib/model/cluster';
import type { Flavor } from '@/lib/model/flavor';
import type { Snapshot } from '@/lib/model/snapshot';
import type { CellPlacement, Placement, Vm, VmOptions, VmState } from '@/lib/model/vm';
import type { Transaction } from '@/lib/platform/database/client';
import type { Cluster as ClusterRow } from '@/lib/platform/database/generated/client';

/* Rows to model objects and back. JSON columns were checked on the way in, so they are trusted. */

export type { ClusterRow };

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

/** `flavors` makes VMs with equal flavors share one object, and so one parsed shape. */
export async function readVms(
  tx: Transaction,
  clusterId: string,
  afterRevision: number,
  flavors: Map<string, Flavor>,
): Promise<Vm[]> {
  const rows = await tx.$queryRaw<{ columns: string; flavor: string }[]>`
    SELECT (to_jsonb(vm) - 'flavor')::text AS columns, flavor::text
    FROM "Vm" vm WHERE "clusterId" = ${clusterId} AND revision > ${afterRevision}`;
  return rows.map((row) => {
    const flavor: Flavor = flavors.get(row.flavor) ?? JSON.parse(row.flavor);
    flavors.set(row.flavor, flavor);
    const columns: VmColumns = JSON.parse(row.columns);
    const { id, projectName, groupName, options, state, hostName, cells, claim } = columns;
    const placement = hostName === null ? null : { host: hostName, cells };
    return {
      id,
      ...options,
      project: projectName,
      group: groupName,
      flavor,
      state,
      placement,
      claim,
    };
  });
}
