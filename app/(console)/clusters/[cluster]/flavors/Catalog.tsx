import { load } from '@/app/_server/doors';
import { PriorityBadge } from '@/components/inventory/badges';
import { FlavorChart } from '@/components/inventory/FlavorChart';
import { formatPairs } from '@/components/inventory/pairs';
import { clusterPaths, type SearchParams, withQuery } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Badge, Empty } from '@/components/ui/layout';
import type { FlavorCapacity } from '@/lib/capacity/flavor-tally';
import { describeSlots } from '@/lib/capacity/report-words';
import type { ClusterView } from '@/lib/model/cluster-view';
import { byName } from '@/lib/model/collections';
import type { Flavor } from '@/lib/model/flavor';
import { priorityOf } from '@/lib/model/priority';
import { formatMiB } from '@/lib/model/words';
import { entitlementLevelOf } from '@/lib/scheduler/entitlement';
import { viewCapacity } from '@/lib/services/queries/capacity';
import { listCoreShares } from '@/lib/services/queries/cluster';

interface Row extends Flavor {
  room: FlavorCapacity;
  coreShare: number | null;
}

export async function Catalog({ view, query }: { view: ClusterView; query: SearchParams }) {
  const cluster = view.name;
  const rooms = byName((await load((actor) => viewCapacity(actor, cluster))).flavors);
  const shares = await load((actor) => listCoreShares(actor, cluster));
  const rows = view.flavors.flatMap((flavor): Row | Row[] => {
    const room = rooms.get(flavor.name);
    return room ? { ...flavor, room, coreShare: shares.get(flavor.name) ?? null } : [];
  });
  const offered = rows.filter(({ retired }) => !retired);
  return (
    <>
      {offered.length > 1 && (
        <FlavorChart
          flavors={offered.map(({ name, class: named, vcpus, memoryMiB }) => ({
            name,
            class: named,
            vcpus,
            memoryMiB,
          }))}
        />
      )}
      <DataTable
        label="flavors"
        rows={rows}
        params={query}
        rowKey={({ name }) => name}
        empty={
          <Empty
            title="This cluster has no flavors yet."
            text="A flavor is a size of VM, with extra specs for pinning, priority and huge pages."
          />
        }
        columns={columnsOf(view, rows)}
      />
    </>
  );
}

function describeRoom({ retired, room }: Row): string {
  if (retired) return 'none: retired';
  return room.problem ? 'cannot boot' : describeSlots(room);
}

function columnsOf({ name: cluster, settings }: ClusterView, rows: Row[]): Column<Row>[] {
  const paths = clusterPaths(cluster);
  const hasEntitlement = settings.entitlementLevels !== null;
  const priority = (flavor: Flavor) => priorityOf({ flavor, priority: null });
  return [
    {
      key: 'name',
      header: 'Flavor',
      value: ({ name }) => name,
      cell: ({ name, retired, projects, followsClass }) => (
        <span className="whitespace-nowrap">
          <TextLink href={withQuery(paths.flavors, { edit: name })}>{name}</TextLink>{' '}
          {retired && <Badge tone="warn">Retired</Badge>}{' '}
          {projects && !followsClass && <Badge>Private</Badge>}
        </span>
      ),
    },
    { key: 'class', header: 'Class', value: (row) => row.class },
    { key: 'vcpus', header: 'vCPUs', value: ({ vcpus }) => vcpus },
    {
      key: 'memory',
      header: 'Memory',
      csv: { 'Memory (MiB)': ({ memoryMiB }) => memoryMiB },
      value: ({ memoryMiB }) => memoryMiB,
      cell: ({ memoryMiB }) => <span className="whitespace-nowrap">{formatMiB(memoryMiB)}</span>,
    },
    {
      key: 'disk',
      header: 'Disk (GiB)',
      value: ({ diskGiB, ephemeralGiB }) => diskGiB + ephemeralGiB,
    },
    {
      key: 'share',
      header: 'Core per vCPU',
      isHidden: rows.every(({ coreShare }) => coreShare === null),
      value: ({ coreShare }) => (coreShare === null ? '' : Number(coreShare.toFixed(3))),
      cell: ({ coreShare }) =>
        coreShare === null ? (
          <span className="text-muted">not set</span>
        ) : (
          String(Number(coreShare.toFixed(3)))
        ),
    },
    {
      key: 'entitlement',
      header: 'Entitlement',
      isHidden: !hasEntitlement,
      value: (row) => (hasEntitlement ? entitlementLevelOf(row) : 'off'),
    },
    {
      key: 'priority',
      header: 'Priority',
      isHidden: !settings.priorityEnforced || !rows.some(priority),
      value: (row) => priority(row) ?? 'normal',
      cell: (row) => <PriorityBadge priority={priority(row)} />,
    },
    {
      key: 'slots',
      header: 'More fit',
      value: ({ room }) => room.slots,
      csv: { 'More fit': describeRoom },
      cell: (row) =>
        row.retired ? (
          <span className="text-muted">{describeRoom(row)}</span>
        ) : (
          <TextLink
            href={withQuery(paths.fit, { flavor: row.name })}
            aria-label={`${row.room.problem ? 'No' : describeSlots(row.room)} more of ${row.name} fit`}
          >
            {describeRoom(row)}
          </TextLink>
        ),
    },
    {
      key: 'specs',
      header: 'Extra specs',
      value: ({ extraSpecs }) => formatPairs(extraSpecs),
      cell: ({ extraSpecs }) => (
        <pre className="max-w-md font-mono text-xs whitespace-pre-wrap text-muted wrap-anywhere">
          {formatPairs(extraSpecs)}
        </pre>
      ),
    },
  ];
}
