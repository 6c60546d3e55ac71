import { load } from '@/app/_server/doors';
import { type PageProps, segments } from '@/app/_server/pages';
import { PriorityBadge, VmStateBadge } from '@/components/inventory/badges';
import { QUOTA_LINES } from '@/components/inventory/quota-lines';
import { param, projectPath, withQuery } from '@/components/paths';
import { SourceLine } from '@/components/shell/SourceLine';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Meter, MeterRow } from '@/components/ui/Meter';
import { Tabs } from '@/components/ui/Tabs';
import { count, formatMiB } from '@/lib/model/words';
import { type FlavorView, type ProjectVm, viewProject } from '@/lib/services/project-views';

export const metadata = { title: 'Project' };

const VM_COLUMNS: Column<ProjectVm>[] = [
  { key: 'name', header: 'VM', value: (vm) => vm.name },
  {
    key: 'state',
    header: 'State',
    value: (vm) => vm.state,
    cell: (vm) => <VmStateBadge state={vm.state} />,
  },
  { key: 'flavor', header: 'Flavor', value: (vm) => vm.flavor.name },
  { key: 'vcpus', header: 'vCPUs', value: (vm) => vm.flavor.vcpus },
  {
    key: 'memory',
    header: 'Memory',
    value: (vm) => vm.flavor.memoryMiB,
    csv: { 'Memory (MiB)': (vm) => vm.flavor.memoryMiB },
    cell: (vm) => formatMiB(vm.flavor.memoryMiB),
  },
  {
    key: 'priority',
    header: 'Priority',
    value: (vm) => vm.priority ?? 'normal',
    cell: (vm) => <PriorityBadge priority={vm.priority} />,
  },
];

const FLAVOR_COLUMNS: Column<FlavorView>[] = [
  { key: 'name', header: 'Flavor', value: (flavor) => flavor.name },
  { key: 'class', header: 'Class', value: (flavor) => flavor.class },
  { key: 'vcpus', header: 'vCPUs', value: (flavor) => flavor.vcpus },
  {
    key: 'memory',
    header: 'Memory',
    value: (flavor) => flavor.memoryMiB,
    csv: { 'Memory (MiB)': (flavor) => flavor.memoryMiB },
    cell: (flavor) => formatMiB(flavor.memoryMiB),
  },
  { key: 'disk', header: 'Disk (GiB)', value: (flavor) => flavor.diskGiB },
];

export default async function ProjectPage(props: PageProps<'cluster' | 'project'>) {
  const { cluster, project: name } = await segments(props.params);
  const query = await props.searchParams;
  const project = await load((actor) => viewProject(actor, cluster, name));
  const running = project.vms.filter((vm) => vm.state === 'running').length;
  const path = projectPath(cluster, name);
  const showsFlavors = param(query, 'tab') === 'flavors';
  return (
    <>
      <SourceLine {...project} />
      <PageHeader
        title={name}
        answer={`${running} of its ${count(project.vms.length, 'VM')} ${running === 1 ? 'is' : 'are'} running.`}
      />
      <MeterRow>
        {QUOTA_LINES.filter(
          ({ key }) => project.used[key] > 0 || project.quota[key] !== null || key === 'vms',
        ).map(({ key, label, format }) => (
          <Meter
            key={key}
            label={label}
            used={project.used[key]}
            capacity={project.quota[key] ?? Infinity}
            format={format}
            note={project.quota[key] === null && 'no limit'}
          />
        ))}
      </MeterRow>
      <Tabs
        label="Project"
        tabs={[
          { label: 'VMs', href: path, current: !showsFlavors },
          { label: 'Flavors', href: withQuery(path, { tab: 'flavors' }), current: showsFlavors },
        ]}
      />
      {showsFlavors ? (
        <DataTable
          key="flavors"
          label="flavors"
          rows={project.flavors}
          params={query}
          rowKey={(flavor) => flavor.name}
          columns={FLAVOR_COLUMNS}
          empty={<Empty title="This cluster has no flavors." />}
        />
      ) : (
        <DataTable
          key="vms"
          label="VMs"
          rows={project.vms}
          params={query}
          defaultSort="name"
          rowKey={(vm) => vm.id}
          columns={VM_COLUMNS}
          empty={<Empty title="This project has no VMs." />}
        />
      )}
    </>
  );
}
