import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { HostStatusBadge } from '@/components/inventory/badges';
import { withQuery } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { TextLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Empty, PageHeader } from '@/components/ui/layout';
import { InlineMeter, shareOf } from '@/components/ui/Meter';
import type { HostSummary } from '@/lib/capacity/host-report';
import { hasKnownLayout, statedTotalsOf } from '@/lib/model/partly-known';
import { count, formatMiB, formatNumber } from '@/lib/model/words';
import { listHosts } from '@/lib/services/queries/hosts';
import { HostSheet } from './HostSheet';

export const metadata = { title: 'Hosts' };

function amountColumn(
  key: keyof HostSummary['used'],
  header: string,
  none: string,
  format = formatNumber,
): Column<HostSummary> {
  // Without stated pools, a capacity would rest on an assumed ratio.
  const isKnown = ({ spec }: HostSummary) =>
    spec.known === 'all' || (spec.known !== 'name' && statedTotalsOf(spec) !== null);
  const capacityOf = (host: HostSummary) => (isKnown(host) ? host.capacity[key] : null);
  const unit = key === 'memoryMiB' ? ' (MiB)' : '';
  return {
    key,
    header,
    value: (host) => shareOf(host.used[key], capacityOf(host) ?? Infinity),
    csv: {
      [`${header} allocated${unit}`]: (host) => host.used[key],
      [`${header} capacity${unit}`]: capacityOf,
    },
    cell(host) {
      const capacity = capacityOf(host);
      if (capacity === null) return `${format(host.used[key])} of unknown`;
      return <InlineMeter used={host.used[key]} capacity={capacity} none={none} format={format} />;
    },
  };
}

export default async function HostsPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const hosts = await load((actor) => listHosts(actor, cluster));
  const enabled = hosts.filter(
    ({ spec }) => spec.status === 'enabled' && spec.known !== 'name',
  ).length;
  return (
    <>
      <PageHeader
        title="Hosts"
        answer={`${formatNumber(enabled)} of ${count(hosts.length, 'host')} can take VMs.`}
      >
        <ActionLink needs="configure" href={paths.import}>
          Import files
        </ActionLink>
        {!view.cloud && (
          <ActionLink needs="configure" tone="primary" href={withQuery(paths.hosts, { new: '' })}>
            New host
          </ActionLink>
        )}
      </PageHeader>
      <DataTable
        label="hosts"
        rows={hosts}
        params={query}
        rowKey={({ spec }) => spec.name}
        empty={<Empty title="This cluster has no hosts yet." />}
        columns={[
          {
            key: 'name',
            header: 'Host',
            value: ({ spec }) => spec.name,
            cell: ({ spec: { name } }) => (
              <TextLink href={paths.host(name)} className="whitespace-nowrap">
                {name}
              </TextLink>
            ),
          },
          {
            key: 'status',
            header: 'Status',
            value: ({ spec }) => spec.status,
            cell: ({ spec }) => <HostStatusBadge status={spec.status} />,
          },
          {
            key: 'aggregates',
            header: 'Aggregates',
            value: ({ aggregates }) => aggregates.join(', '),
          },
          {
            key: 'nodes',
            header: 'Nodes',
            value: ({ spec }) => {
              if (hasKnownLayout(spec)) return spec.cells.length;
              return spec.lacksNuma ? 'none' : 'layout unknown';
            },
          },
          { key: 'vms', header: 'VMs', value: ({ vms }) => vms },
          amountColumn('dedicatedCpus', 'Dedicated CPUs', 'no dedicated pool'),
          amountColumn('sharedVcpus', 'Shared vCPUs', 'no shared pool'),
          amountColumn('memoryMiB', 'Memory', 'none', formatMiB),
        ]}
      />
      {'new' in query && <HostSheet cluster={cluster} closeHref={paths.hosts} />}
    </>
  );
}
