import { clusterPage, openSheet, type PageProps } from '@/app/_server/pages';
import { nameColumn } from '@/components/inventory/columns';
import { ItemSheet } from '@/components/inventory/ItemSheet';
import { formatPairs } from '@/components/inventory/pairs';
import { withQuery } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { DataTable } from '@/components/ui/DataTable';
import { TextArea } from '@/components/ui/fields';
import { Empty, Facts, PageHeader } from '@/components/ui/layout';
import { formatHostNames } from '@/lib/formats/host-names';
import { writeWords } from '@/lib/formats/table/cells';
import type { Aggregate } from '@/lib/model/cluster';
import { count, listNames } from '@/lib/model/words';
import { deleteAggregateAction, saveAggregateAction } from './actions';

export const metadata = { title: 'Aggregates' };

const KEYS = {
  availability_zone: 'the zone of its hosts',
  flavor_class: 'only these classes',
  instance_type: 'only these flavors',
  filter_tenant_id: 'only these projects',
  cpu_allocation_ratio: 'the smallest wins',
  ram_allocation_ratio: 'the smallest wins',
  'max_per_flavor:NAME': 'a cap on one flavor per host',
  max_instances_per_host: 'a cap on all VMs per host',
  ram_weight_multiplier: "a weigher's factor on its hosts",
  'any other key': "matched by flavors' extra specs",
};

export default async function AggregatesPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const { aggregates } = view;
  const sheet = await openSheet(cluster, 'aggregates', query);
  const aggregate = sheet?.editing?.item;
  const members = new Set(aggregates.flatMap(({ hosts }) => hosts));
  const outside = view.hosts.filter(({ name }) => !members.has(name)).length;
  return (
    <>
      <PageHeader
        title="Aggregates"
        answer={`${count(aggregates.length, 'aggregate')}. ${count(outside, 'host is', 'hosts are')} in none.`}
      >
        <ActionLink
          needs="configure"
          tone="primary"
          href={withQuery(paths.aggregates, { new: '' })}
        >
          New aggregate
        </ActionLink>
      </PageHeader>
      <DataTable<Aggregate>
        label="aggregates"
        rows={aggregates}
        params={query}
        rowKey={({ name }) => name}
        empty={
          <Empty
            title="This cluster has no aggregates."
            text="An aggregate sets hosts aside for a class, a flavor, a project or a zone."
          />
        }
        columns={[
          nameColumn('Aggregate', paths.aggregates),
          { key: 'size', header: 'Size', value: ({ hosts }) => hosts.length },
          {
            key: 'hosts',
            header: 'Hosts',
            value: ({ hosts }) => hosts.join(' '),
            csv: { Hosts: ({ hosts }) => writeWords(hosts) },
            cell: ({ hosts }) => listNames(hosts, 4),
          },
          {
            key: 'metadata',
            header: 'Metadata',
            value: (row) => formatPairs(row.metadata),
            cell: (row) => (
              <pre className="font-mono text-xs text-muted">{formatPairs(row.metadata)}</pre>
            ),
          },
        ]}
      />
      {sheet && (
        <ItemSheet
          noun="aggregate"
          {...sheet}
          closeHref={paths.aggregates}
          save={saveAggregateAction.bind(null, cluster)}
          remove={deleteAggregateAction.bind(null, cluster)}
          consequence="Its hosts stay, and lose its metadata."
        >
          <TextArea
            name="hosts"
            label="Hosts"
            placeholder="cmp-[01-20]"
            defaultValue={formatHostNames(aggregate?.hosts ?? [])}
            hint="Names, ranges or @aggregate, split by commas."
          />
          <TextArea
            name="metadata"
            label="Metadata"
            defaultValue={formatPairs(aggregate?.metadata ?? {})}
            hint="One key=value a line. Split several values with commas."
          />
          <div className="text-xs">
            <Facts items={KEYS} />
          </div>
        </ItemSheet>
      )}
    </>
  );
}
