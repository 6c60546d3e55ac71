import { clusterPage, openSheet, type PageProps } from '@/app/_server/pages';
import { ItemSheet } from '@/components/inventory/ItemSheet';
import { nameColumn } from '@/components/inventory/name-column';
import { formatPairs } from '@/components/inventory/pairs';
import { param, withQuery } from '@/components/paths';
import { ButtonLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { FieldRow, NumberField, TextArea, TextField } from '@/components/ui/fields';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { twoNodeVariant } from '@/lib/capacity/remedies';
import type { Flavor } from '@/lib/model/flavor';
import { count, formatMiB } from '@/lib/model/words';
import { ENTITLEMENT_SPECS, formatEntitlementLevels } from '@/lib/scheduler/entitlement';
import { deleteFlavorAction, saveFlavorAction } from './actions';

export const metadata = { title: 'Flavors' };

export default async function FlavorsPage(props: PageProps<'cluster'>) {
  const { cluster, state, paths, query } = await clusterPage(props);
  const sheet = await openSheet(cluster, 'flavors', query);
  const toSplit = state.flavors.get(param(query, 'split') ?? '');
  const flavor = sheet?.editing?.item ?? (toSplit && twoNodeVariant(toSplit));
  const levels = state.settings.entitlementLevels;
  const entitlementNotice = levels && (
    <Notice>
      Entitlement is on ({formatEntitlementLevels(levels)}). A flavor names its level with{' '}
      {ENTITLEMENT_SPECS[0]}, and the shares derived from it replace quota:cpu_shares.
    </Notice>
  );
  return (
    <>
      <PageHeader
        title="Flavors"
        answer={`${count(state.flavors.size, 'flavor')}. Editing one does not resize the VMs that exist.`}
      >
        <ButtonLink tone="primary" href={withQuery(paths.flavors, { new: '' })}>
          New flavor
        </ButtonLink>
      </PageHeader>
      {entitlementNotice}
      <DataTable<Flavor>
        label="flavors"
        rows={state.catalog.flavors}
        params={query}
        rowKey={({ name }) => name}
        empty={
          <Empty
            title="This cluster has no flavors yet."
            text="A flavor is a size of VM, with extra specs for pinning, priority and huge pages."
          />
        }
        columns={[
          nameColumn('Flavor', paths.flavors),
          { key: 'class', header: 'Class', value: (row) => row.class },
          { key: 'vcpus', header: 'vCPUs', value: (row) => row.vcpus },
          {
            key: 'memory',
            header: 'Memory',
            value: (row) => row.memoryMiB,
            csv: { 'Memory (MiB)': (row) => row.memoryMiB },
            cell: (row) => formatMiB(row.memoryMiB),
          },
          { key: 'disk', header: 'Disk (GiB)', value: (row) => row.diskGiB + row.ephemeralGiB },
          {
            key: 'specs',
            header: 'Extra specs',
            value: (row) => formatPairs(row.extraSpecs),
            cell: (row) => (
              <pre className="font-mono text-xs text-muted">{formatPairs(row.extraSpecs)}</pre>
            ),
          },
          {
            key: 'fit',
            header: 'Try',
            cell: ({ name }) => (
              <ButtonLink size="small" href={withQuery(paths.fit, { flavor: name })}>
                Will it fit?
              </ButtonLink>
            ),
          },
        ]}
      />
      {sheet && (
        <ItemSheet
          noun="flavor"
          {...sheet}
          defaultName={flavor?.name}
          closeHref={paths.flavors}
          save={saveFlavorAction.bind(null, cluster)}
          remove={deleteFlavorAction.bind(null, cluster)}
          consequence="No new VM can use it. No VM may be using it now."
        >
          <FlavorFields flavor={flavor} />
          {entitlementNotice}
        </ItemSheet>
      )}
    </>
  );
}

function FlavorFields({ flavor }: { flavor?: Flavor }) {
  return (
    <>
      <TextField
        name="class"
        label="Class"
        defaultValue={flavor?.class ?? 'standard'}
        hint="Such as standard, compute or memory. VMs of class spot can be evicted for any other."
      />
      <div className="space-y-3">
        <FieldRow>
          <NumberField name="vcpus" label="vCPUs" required defaultValue={flavor?.vcpus} />
          <NumberField
            name="memoryMiB"
            label="Memory (MiB)"
            required
            defaultValue={flavor?.memoryMiB}
          />
        </FieldRow>
        <FieldRow>
          <NumberField name="diskGiB" label="Root disk (GiB)" defaultValue={flavor?.diskGiB ?? 0} />
          <NumberField
            name="ephemeralGiB"
            label="Ephemeral disk (GiB)"
            defaultValue={flavor?.ephemeralGiB ?? 0}
          />
        </FieldRow>
      </div>
      <TextArea
        name="extraSpecs"
        label="Extra specs"
        rows={6}
        placeholder={'hw:cpu_policy=dedicated\nhw:cpu_priority=high'}
        defaultValue={formatPairs(flavor?.extraSpecs ?? {})}
        hint="One key=value a line, as in Nova."
      />
    </>
  );
}
