import type { ReactNode } from 'react';
import { load } from '@/app/_server/doors';
import { clusterPaths, param, type SearchParams, withQuery } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Empty, Section } from '@/components/ui/layout';
import { InlineMeter } from '@/components/ui/Meter';
import { Tabs } from '@/components/ui/Tabs';
import type { CpuRatios } from '@/lib/capacity/cpu-ratios';
import type { CapacityReport } from '@/lib/capacity/report';
import { describeRatio } from '@/lib/capacity/report-words';
import { formatNumber } from '@/lib/model/words';
import { listHostRatios } from '@/lib/services/queries/capacity';

const VIEWS = [
  { of: 'aggregates', label: 'By aggregate' },
  { of: 'hosts', label: 'By host' },
] as const;

export async function Ratios({ report, query }: { report: CapacityReport; query: SearchParams }) {
  const { cluster, ratios } = report;
  const paths = clusterPaths(cluster);
  const asked = VIEWS.find((view) => view.of === param(query, 'ratios'));
  const of = asked?.of ?? (ratios.aggregates.length > 0 ? 'aggregates' : 'hosts');
  const tabs = VIEWS.map((view) => ({
    label: view.label,
    href: withQuery(paths.efficiency, { ratios: view.of }),
    current: view.of === of,
  }));
  return (
    <Section
      title="Oversubscription"
      note={`Global is all vCPUs on offer per CPU (whole cluster: ${describeRatio(ratios.cluster, 'global')}). Extreme is shared vCPUs per shared CPU (${describeRatio(ratios.cluster, 'extreme')}).`}
      aside={<Tabs label="Ratios" tabs={tabs} />}
    >
      <RatioTable
        of={of}
        rows={
          of === 'hosts' ? await load((actor) => listHostRatios(actor, cluster)) : ratios.aggregates
        }
        href={of === 'hosts' ? paths.host : (edit) => withQuery(paths.aggregates, { edit })}
        params={query}
        empty={<Empty title="This cluster has no aggregates." />}
      />
    </Section>
  );
}

interface Props {
  of: 'hosts' | 'aggregates';
  rows: CpuRatios[];
  href(name: string): string;
  params: SearchParams;
  empty: ReactNode;
}

const isUnknown = ({ hosts, unknownHosts }: CpuRatios) => hosts > 0 && unknownHosts === hosts;

/** A figure as the screen rounds it, and an empty cell where there is none. */
function exported(key: Exclude<keyof CpuRatios, 'name'>) {
  return (row: CpuRatios) => {
    const figure = row[key];
    return figure === null || isUnknown(row) ? null : Number(figure.toFixed(2));
  };
}

function RatioTable({ of, rows, href, params, empty }: Props) {
  const ratioValue = (row: CpuRatios, which: 'global' | 'extreme') =>
    row[which] ?? describeRatio(row, which);
  const ifKnown = <Shown,>(row: CpuRatios, shown: Shown) => (isUnknown(row) ? 'unknown' : shown);
  const hostCount: Column<CpuRatios> = {
    key: 'hosts',
    header: 'Hosts',
    value: (row) => row.hosts,
    csv: { Hosts: (row) => row.hosts, 'Unknown hosts': (row) => row.unknownHosts },
    cell: ({ hosts, unknownHosts }) =>
      formatNumber(hosts) + (unknownHosts > 0 ? ` (${formatNumber(unknownHosts)} unknown)` : ''),
  };
  const columns: Column<CpuRatios>[] = [
    {
      key: 'name',
      header: of === 'hosts' ? 'Host' : 'Aggregate',
      value: (row) => row.name,
      cell: (row) => <TextLink href={href(row.name)}>{row.name}</TextLink>,
    },
    ...(of === 'aggregates' ? [hostCount] : []),
    {
      key: 'global',
      header: 'Global ratio',
      value: (row) => ratioValue(row, 'global'),
      csv: { 'Global ratio': exported('global') },
      cell: (row) => describeRatio(row, 'global'),
    },
    {
      key: 'extreme',
      header: 'Extreme ratio',
      value: (row) => ratioValue(row, 'extreme'),
      csv: { 'Extreme ratio': exported('extreme') },
      cell: (row) => describeRatio(row, 'extreme'),
    },
    {
      key: 'dedicated',
      header: 'Dedicated CPUs',
      value: (row) => ifKnown(row, row.dedicatedUsed),
      csv: {
        'Dedicated CPUs used': exported('dedicatedUsed'),
        'Dedicated CPUs capacity': exported('dedicatedCpus'),
      },
      cell: (row) =>
        ifKnown(
          row,
          <InlineMeter
            used={row.dedicatedUsed}
            capacity={row.dedicatedCpus}
            none="no dedicated pool"
          />,
        ),
    },
    {
      key: 'shared',
      header: 'Shared vCPUs',
      value: (row) => ifKnown(row, row.sharedUsed),
      csv: {
        'Shared vCPUs used': exported('sharedUsed'),
        'Shared vCPUs capacity': exported('sharedVcpus'),
      },
      cell: (row) =>
        ifKnown(
          row,
          <InlineMeter used={row.sharedUsed} capacity={row.sharedVcpus} none="no shared pool" />,
        ),
    },
  ];
  return <DataTable label={of} rowKey={(row) => row.name} {...{ rows, columns, params, empty }} />;
}
