import { load } from '@/app/_server/doors';
import { clusterPage, openSheet, type PageProps } from '@/app/_server/pages';
import { nameColumn } from '@/components/inventory/columns';
import { ItemSheet } from '@/components/inventory/ItemSheet';
import { withQuery } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { DataTable } from '@/components/ui/DataTable';
import { NumberField, SelectField } from '@/components/ui/fields';
import { Empty, PageHeader } from '@/components/ui/layout';
import { GROUP_POLICIES } from '@/lib/model/cluster';
import { count, listNames } from '@/lib/model/words';
import { type GroupSummary, listGroups } from '@/lib/services/queries/cluster';
import { deleteGroupAction, saveGroupAction } from './actions';

export const metadata = { title: 'Server groups' };

export default async function GroupsPage(props: PageProps<'cluster'>) {
  const { cluster, paths, query } = await clusterPage(props);
  const sheet = await openSheet(cluster, 'groups', query);
  const group = sheet?.editing?.item;
  const groups = await load((actor) => listGroups(actor, cluster));
  return (
    <>
      <PageHeader
        title="Server groups"
        answer={`${count(groups.length, 'group')}. A hard policy rules hosts out, and a soft one only ranks them.`}
      >
        <ActionLink needs="configure" tone="primary" href={withQuery(paths.groups, { new: '' })}>
          New group
        </ActionLink>
      </PageHeader>
      <DataTable<GroupSummary>
        label="groups"
        rows={groups}
        params={query}
        rowKey={({ name }) => name}
        empty={
          <Empty
            title="This cluster has no server groups."
            text="A group keeps its VMs together, or apart."
          />
        }
        columns={[
          nameColumn('Group', paths.groups),
          { key: 'policy', header: 'Policy', value: ({ policy }) => policy },
          { key: 'hosts', header: 'On hosts', value: ({ hostCount }) => hostCount },
          {
            key: 'members',
            header: 'Members',
            value: (row) => row.members.join(' '),
            cell: (row) => listNames(row.members, 5),
          },
        ]}
      />
      {sheet && (
        <ItemSheet
          noun="group"
          {...sheet}
          closeHref={paths.groups}
          save={saveGroupAction.bind(null, cluster)}
          remove={deleteGroupAction.bind(null, cluster)}
          consequence="It must have no members."
        >
          <SelectField
            name="policy"
            label="Policy"
            options={GROUP_POLICIES}
            defaultValue={group?.policy}
          />
          <NumberField
            name="maxPerHost"
            label="Most members on one host"
            defaultValue={group?.maxPerHost ?? 1}
            hint="For anti-affinity only. A VM joins a group in its own form."
          />
        </ItemSheet>
      )}
    </>
  );
}
