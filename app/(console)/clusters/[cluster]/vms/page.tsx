import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { PriorityBadge, VmStatusBadge } from '@/components/inventory/badges';
import { VmFields } from '@/components/inventory/VmFields';
import { withQuery } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ActionLink } from '@/components/ui/ActionLink';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { SelectField } from '@/components/ui/fields';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Sheet } from '@/components/ui/Sheet';
import { describeOtherStatuses } from '@/lib/capacity/report-words';
import { priorityOf } from '@/lib/model/priority';
import { count, formatMiB, formatNumber } from '@/lib/model/words';
import { listUnfinished } from '@/lib/services/operations/list';
import { listBarredVms, listVms, type VmSummary } from '@/lib/services/queries/vms';
import { createVmAction, startSelectedAction } from './actions';

export const metadata = { title: 'VMs' };

export default async function VmsPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const unfinished = await load((actor) => listUnfinished(actor, cluster));
  const busy = new Map(unfinished.map(({ vmId, kind }) => [vmId, kind]));
  const { vms } = await load((actor) => listVms(actor, cluster));
  const barred = await load((actor) => listBarredVms(actor, cluster));
  const statuses = vms.map(({ status }) => status);
  const running = statuses.filter((status) => status === 'running').length;
  const isIdle = ({ vm, status }: VmSummary) => status === 'stopped' && !busy.has(vm.id);
  const canTick = (row: VmSummary) => isIdle(row) && !barred.has(row.vm.id);
  const startTogether = (
    <Submit tone="plain" needs="operate" changesCloud>
      Start the ticked VMs together
    </Submit>
  );

  const stateCell = (row: VmSummary) => {
    const { id, name } = row.vm;
    return (
      <span className="flex items-center gap-2">
        <VmStatusBadge status={row.status} busyWith={busy.get(id)} />
        {isIdle(row) && <span className="text-xs text-muted empty:hidden">{barred.get(id)}</span>}
        {canTick(row) && (
          <input
            type="checkbox"
            name="vm"
            value={id}
            aria-label={`Start ${name}`}
            className="size-4"
          />
        )}
      </span>
    );
  };
  const hostCell = ({ vm: { placement } }: VmSummary) =>
    placement ? (
      <TextLink href={paths.host(placement.host)} className="whitespace-nowrap">
        {placement.host}
      </TextLink>
    ) : (
      <span className="text-muted">none</span>
    );

  return (
    <>
      <PageHeader
        title="VMs"
        answer={`${formatNumber(running)} of ${count(vms.length, 'VM')} ${running === 1 ? 'is' : 'are'} running. ${describeOtherStatuses(statuses)}`}
      >
        {!view.cloud && (
          <ActionLink needs="configure" href={withQuery(paths.vms, { new: '' })}>
            New stopped VM
          </ActionLink>
        )}
        <ButtonLink tone="primary" href={paths.fit}>
          Place a VM
        </ButtonLink>
      </PageHeader>
      <DataTable
        label="VMs"
        rows={vms}
        params={query}
        defaultSort="name"
        rowKey={({ vm }) => vm.id}
        ids={({ vm }) => [vm.id, vm.cloudId]}
        empty={<Empty title="This cluster has no VMs yet." />}
        wrap={(table, shown) => (
          <ActionForm
            action={startSelectedAction.bind(null, cluster)}
            confirmLabel="Start anyway"
            footer={shown.some(canTick) && startTogether}
          >
            {table}
          </ActionForm>
        )}
        columns={[
          {
            key: 'name',
            header: 'VM',
            value: ({ vm }) => vm.name,
            csv: { VM: ({ vm }) => vm.name, ID: ({ vm }) => vm.id },
            cell: ({ vm: { id, name } }) => (
              <TextLink href={paths.vm(id)} className="whitespace-nowrap">
                {name}
              </TextLink>
            ),
          },
          { key: 'state', header: 'State', value: ({ status }) => status, cell: stateCell },
          {
            key: 'host',
            header: 'Host',
            value: ({ vm }) => vm.placement?.host ?? '',
            cell: hostCell,
          },
          { key: 'project', header: 'Project', value: ({ vm }) => vm.project },
          { key: 'flavor', header: 'Flavor', value: ({ vm: { flavor } }) => flavor.name },
          {
            key: 'vcpus',
            header: 'vCPUs',
            value: ({ vm: { flavor } }) => flavor.vcpus,
            csv: { vCPUs: ({ vm: { flavor } }) => (flavor.standIn ? null : flavor.vcpus) },
            cell: ({ vm: { flavor } }) => (flavor.standIn ? 'unknown' : formatNumber(flavor.vcpus)),
          },
          {
            key: 'memory',
            header: 'Memory',
            value: ({ vm: { flavor } }) => flavor.memoryMiB,
            csv: {
              'Memory (MiB)': ({ vm: { flavor } }) => (flavor.standIn ? null : flavor.memoryMiB),
            },
            cell: ({ vm: { flavor } }) =>
              flavor.standIn ? 'unknown' : formatMiB(flavor.memoryMiB),
          },
          {
            key: 'priority',
            header: 'Priority',
            isHidden: !view.settings.priorityEnforced || !vms.some(({ vm }) => priorityOf(vm)),
            value: ({ vm }) => priorityOf(vm) ?? 'normal',
            cell: ({ vm }) => <PriorityBadge priority={priorityOf(vm)} />,
          },
        ]}
      />
      {'new' in query && (
        <Sheet title="New stopped VM" closeHref={paths.vms}>
          <ActionForm
            action={createVmAction.bind(null, cluster)}
            footer={<Submit>Create VM</Submit>}
          >
            <SelectField
              name="flavor"
              label="Flavor"
              options={view.flavors.map(({ name }) => name)}
              hint="The VM takes no room until it is started."
            />
            <VmFields view={view} vm={{}} />
          </ActionForm>
        </Sheet>
      )}
    </>
  );
}
