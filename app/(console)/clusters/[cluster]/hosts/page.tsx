import { clusterPage, type PageProps } from '@/app/_server/pages';
import { HostStatusBadge } from '@/components/inventory/badges';
import { withQuery } from '@/components/paths';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Empty, PageHeader } from '@/components/ui/layout';
import { InlineMeter, shareOf } from '@/components/ui/Meter';
import { capacityInForce } from '@/lib/capacity/ratio-drift';
import type { Policy } from '@/lib/model/cluster';
import { statedTotalsOf } from '@/lib/model/partly-known';
import { count, formatMiB, formatNumber } from '@/lib/model/words';
import type { HostAmounts, HostState } from '@/lib/scheduler/state/host-state';
import { HostSheet } from './HostSheet';

export const metadata = { title: 'Hosts' };

function amountColumn(
  policy: Policy,
  key: keyof HostAmounts,
  header: string,
  none: string,
  format = formatNumber,
): Column<HostState> {
  // Without stated pools, a capacity would rest on an assumed ratio.
  const isKnown = ({ spec }: HostState) =>
    spec.known === 'all' || (spec.known !== 'name' && statedTotalsOf(spec) !== null);
  const capacityOf = (host: HostState) =>
    isKnown(host) ? capacityInForce(host, policy)[key] : null;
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
  const { cluster, state, paths, query } = await clusterPage(props);
  const enabled = state.hosts.filter(
    ({ spec }) => spec.status === 'enabled' && spec.known !== 'name',
  ).length;
  return (
    <>
      <PageHeader
        title="Hosts"
        answer={`${formatNumber(enabled)} of ${count(state.hosts.length, 'host')} can take VMs.`}
      >
        <ButtonLink href={paths.import}>Import files</ButtonLink>
        <ButtonLink tone="primary" href={withQuery(paths.hosts, { new: '' })}>
          New host
        </ButtonLink>
      </PageHeader>
      <DataTable
        label="hosts"
        rows={state.hosts}
        params={query}
        rowKey={({ name }) => name}
        empty={<Empty title="This cluster has no hosts yet." />}
        columns={[
          {
            key: 'name',
            header: 'Host',
            value: ({ name }) => name,
            cell: ({ name }) => (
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
            value: ({ profile }) => profile.aggregates.map(({ name }) => name).join(', '),
          },
          {
            key: 'nodes',
            header: 'Nodes',
            value: (host) => (host.hasKnownLayout ? host.cells.length : 'layout unknown'),
          },
          { key: 'vms', header: 'VMs', value: ({ used }) => used.vms },
          amountColumn(state.policy, 'dedicatedCpus', 'Dedicated CPUs', 'no dedicated pool'),
          amountColumn(state.policy, 'sharedVcpus', 'Shared vCPUs', 'no shared pool'),
          amountColumn(state.policy, 'memoryMiB', 'Memory', 'none', formatMiB),
        ]}
      />
      {'new' in query && <HostSheet cluster={cluster} closeHref={paths.hosts} />}
    </>
  );
}
