import {
  aggregateSchema,
  type Cluster,
  clusterSchema,
  groupSchema,
  projectSchema,
} from '@/lib/model/cluster';
import type { HeldDevices } from '@/lib/model/devices';
import { type Flavor, flavorSchema, vmFlavorSchema } from '@/lib/model/flavor';
import { type Host, hostSchema } from '@/lib/model/host';
import type { Snapshot } from '@/lib/model/snapshot';
import {
  type CellPlacement,
  claimSchema,
  type Placement,
  placementSchema,
  type Vm,
  type VmOptions,
  type VmState,
  vmOptionsSchema,
} from '@/lib/model/vm';
import type { Transaction } from '@/lib/platform/database/client';
import { type Cluster as ClusterRow, Prisma } from '@/lib/platform/database/generated/client';
import { parseStored, parseStoredOrNull } from './stored-json';

/* Rows to model objects and back. */

export type { ClusterRow };

/** Leaves out the clusters that are still being filled. Every list of clusters needs it. */
export const PUBLISHED = { stagedUntil: null } satisfies Prisma.ClusterWhereInput;

export const CATALOG = {
  hosts: { table: 'Host', noun: 'host', schema: hostSchema },
  aggregates: { table: 'Aggregate', noun: 'aggregate', schema: aggregateSchema },
  flavors: { table: 'Flavor', noun: 'flavor', schema: flavorSchema },
  projects: { table: 'Project', noun: 'project', schema: projectSchema },
  groups: { table: 'ServerGroup', noun: 'group', schema: groupSchema },
} as const;

/** The things besides VMs that a cluster holds. Their tables have the same columns. */
export type CatalogKind = keyof typeof CATALOG;
export type CatalogItem<Kind extends CatalogKind> = Snapshot[Kind][number];
export const CATALOG_KINDS = Object.keys(CATALOG) as CatalogKind[];

export function toCluster({ name, description, settings, policy }: ClusterRow): Cluster {
  return parseStored(clusterSchema, { name, description, settings, policy }, `cluster ${name}`);
}

interface ItemRow {
  name: string;
  spec: string;
}

function toItem<Kind extends CatalogKind>(kind: Kind, { name, spec }: ItemRow): CatalogItem<Kind> {
  const { schema, noun } = CATALOG[kind];
  return parseStored(schema, JSON.parse(spec), `${noun} ${name}`);
}

export async function readItems<Kind extends CatalogKind>(
  tx: Transaction,
  clusterId: string,
  kind: Kind,
  afterRevision = -1,
): Promise<CatalogItem<Kind>[]> {
  // As text, because Prisma would walk every nested value of a JSON column.
  const rows = await tx.$queryRawUnsafe<ItemRow[]>(
    `SELECT name, spec::text FROM "${CATALOG[kind].table}" WHERE "clusterId" = $1 AND revision > $2`,
    clusterId,
    afterRevision,
  );
  return rows.map((row) => toItem(kind, row));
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
  const rows = await tx.$queryRaw<ItemRow[]>`
    SELECT name, spec::text FROM "Host" WHERE "clusterId" = ${clusterId} AND name > ${afterKey}
    ORDER BY name LIMIT ${size}`;
  return rows.map((row) => toItem('hosts', row));
}

export async function readItem<Kind extends CatalogKind>(
  tx: Transaction,
  clusterId: string,
  kind: Kind,
  name: string,
): Promise<{ item: CatalogItem<Kind>; revision: number } | undefined> {
  const [row] = await tx.$queryRawUnsafe<(ItemRow & { revision: number })[]>(
    `SELECT name, spec::text, revision FROM "${CATALOG[kind].table}" WHERE "clusterId" = $1 AND name = $2`,
    clusterId,
    name,
  );
  return row && { item: toItem(kind, row), revision: row.revision };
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
  devices: HeldDevices | null;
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
    devices: placement?.devices ?? null,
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

export function readVmsOn(tx: Transaction, clusterId: string, hosts: string[]): Promise<Vm[]> {
  const onHosts = Prisma.sql`"clusterId" = ${clusterId} AND "hostName" = ANY(${hosts}::text[])`;
  return selectVms(tx, onHosts, new Map());
}

type JsonColumn = 'options' | 'flavor' | 'cells';
type VmRow = Omit<VmColumns, JsonColumn | 'claim' | 'devices'> &
  Record<JsonColumn, string> &
  Record<'claim' | 'devices', string | null>;

async function selectVms(tx: Transaction, which: Prisma.Sql, flavors: KnownFlavors): Promise<Vm[]> {
  const rows = await tx.$queryRaw<VmRow[]>`
    SELECT id, "projectName", "groupName", state, "hostName",
      options::text, flavor::text, cells::text, devices::text, claim::text
    FROM (SELECT * FROM "Vm" WHERE ${which}) vm`;
  return rows.map((row) => toVm(row, flavors));
}

const optionsSchema = vmOptionsSchema.omit({ project: true, group: true });

function toVm(row: VmRow, flavors: KnownFlavors): Vm {
  const what = `VM ${row.id}`;
  const flavor =
    flavors.get(row.flavor) ??
    parseStored(vmFlavorSchema, JSON.parse(row.flavor), `flavor of ${what}`);
  flavors.set(row.flavor, flavor);
  const devices = JSON.parse(row.devices ?? 'null');
  const placement =
    row.hostName === null
      ? null
      : { host: row.hostName, cells: JSON.parse(row.cells), ...(devices && { devices }) };
  return {
    id: row.id,
    ...parseStored(optionsSchema, JSON.parse(row.options), what),
    project: row.projectName,
    group: row.groupName,
    flavor,
    state: row.state,
    placement: parseStoredOrNull(placementSchema, placement, `placement of ${what}`),
    claim: parseStoredOrNull(claimSchema, JSON.parse(row.claim ?? 'null'), `claim of ${what}`),
  };
}
