import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { ClusterFields } from '@/components/inventory/ClusterFields';
import { clusterPaths } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ActionLink } from '@/components/ui/ActionLink';
import { TextLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { Badge, Empty, PageHeader } from '@/components/ui/layout';
import { Sheet } from '@/components/ui/Sheet';
import { sum } from '@/lib/model/collections';
import { count, formatNumber } from '@/lib/model/words';
import { listClusters } from '@/lib/services/inventory/clusters';
import { createClusterAction } from './actions';

export const metadata = { title: 'Clusters' };

export default async function ClustersPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const clusters = await load(listClusters);
  const hosts = count(
    sum(clusters, (cluster) => cluster.hosts),
    'host',
  );
  return (
    <>
      <PageHeader title="Clusters" answer={`${count(clusters.length, 'cluster')}, with ${hosts}.`}>
        <ActionLink needs="configure" href="/clusters?new">
          New cluster
        </ActionLink>
        <ActionLink needs="configure" href="/import">
          Import files
        </ActionLink>
        <ActionLink needs="configure" tone="primary" href="/connect">
          Connect a cloud
        </ActionLink>
      </PageHeader>
      <DataTable
        label="clusters"
        rows={clusters}
        params={query}
        rowKey={({ name }) => name}
        empty={
          <Empty
            title="There is no cluster yet."
            text="Connect OpenStack or oVirt, which stays read-only until you allow more. To try Headroom without credentials, import exported lists or a snapshot."
          />
        }
        columns={[
          {
            key: 'name',
            header: 'Cluster',
            value: ({ name }) => name,
            cell: ({ name }) => <TextLink href={clusterPaths(name).overview}>{name}</TextLink>,
          },
          {
            key: 'driver',
            header: 'Driver',
            value: ({ driver }) => driver,
            csv: { Driver: ({ driver }) => driver, 'Sync error': ({ syncError }) => syncError },
            cell: ({ name, driver, syncError }) => (
              <>
                {driver}{' '}
                {syncError && (
                  <>
                    <Badge tone="warn">Sync failing</Badge>
                    <TextLink
                      href={clusterPaths(name).connection}
                      className="block max-w-md text-xs"
                    >
                      {syncError}
                    </TextLink>
                  </>
                )}
              </>
            ),
          },
          {
            key: 'hosts',
            header: 'Hosts',
            value: (row) => row.hosts,
            cell: (row) => formatNumber(row.hosts),
          },
          {
            key: 'vms',
            header: 'VMs',
            value: (row) => row.vms,
            cell: (row) => formatNumber(row.vms),
          },
          { key: 'description', header: 'Description', value: (row) => row.description },
        ]}
      />
      {'new' in query && (
        <Sheet title="New cluster" closeHref="/clusters">
          <ActionForm
            action={createClusterAction}
            footer={<Submit needs="configure">Create cluster</Submit>}
          >
            <ClusterFields />
          </ActionForm>
        </Sheet>
      )}
    </>
  );
}
