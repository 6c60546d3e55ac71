import { PriorityBadge, VmStatusBadge } from '@/components/inventory/badges';
import type { Column } from '@/components/ui/DataTable';
import { Badge, type BadgeTone } from '@/components/ui/layout';
import type { FlavorAnswer, FlavorAnswerKind } from '@/lib/capacity/allocation/flavor-answers';
import { formatMiB } from '@/lib/model/words';
import type { FlavorView, ProjectVm } from '@/lib/services/project-views';

/* Few columns, with the details under each name, so that a phone shows a whole row. */

function Size({ flavor, prefix }: { flavor: FlavorView; prefix: string }) {
  const { vcpus, memoryMiB, standIn } = flavor;
  return (
    <span className="block text-xs text-muted">
      {prefix} · {standIn ? 'size unknown' : `${vcpus} vCPU, ${formatMiB(memoryMiB)}`}
    </span>
  );
}

export const VM_COLUMNS: Column<ProjectVm>[] = [
  {
    key: 'name',
    header: 'VM',
    value: ({ name, flavor }) => `${name} (${flavor.name})`,
    csv: {
      VM: ({ name }) => name,
      Flavor: ({ flavor }) => flavor.name,
      vCPUs: ({ flavor }) => (flavor.standIn ? null : flavor.vcpus),
      'Memory (MiB)': ({ flavor }) => (flavor.standIn ? null : flavor.memoryMiB),
    },
    cell: ({ name, flavor }) => (
      <>
        <span className="wrap-anywhere">{name}</span>
        <Size flavor={flavor} prefix={flavor.name} />
      </>
    ),
  },
  {
    key: 'state',
    header: 'State',
    value: ({ state }) => state,
    cell: ({ state }) => <VmStatusBadge status={state} />,
  },
  {
    key: 'cpu',
    header: 'Guaranteed CPU',
    value: ({ flavor }) => `${flavor.guaranteedCpu}; ${flavor.priority ?? 'normal'} priority`,
    cell: ({ flavor }) => (
      <>
        {flavor.guaranteedCpu}
        {flavor.priority && (
          <span className="block text-xs text-muted">
            Priority <PriorityBadge priority={flavor.priority} />
          </span>
        )}
      </>
    ),
  },
];

const ANSWERS: Record<FlavorAnswerKind, { label: string; tone: BadgeTone }> = {
  'can-start': { label: 'Can start', tone: 'good' },
  'project-ended': { label: 'Project has ended', tone: 'warn' },
  'cannot-boot': { label: 'Cannot boot', tone: 'bad' },
  'cannot-tell': { label: 'Cannot tell', tone: 'plain' },
  'not-granted': { label: 'Not granted', tone: 'plain' },
  'over-quota': { label: 'Over quota', tone: 'warn' },
  'no-capacity': { label: 'No capacity now', tone: 'bad' },
};

export const FLAVOR_COLUMNS: Column<FlavorView & FlavorAnswer>[] = [
  {
    key: 'name',
    header: 'Flavor',
    value: ({ name, class: flavorClass }) => `${name} (${flavorClass})`,
    csv: {
      Flavor: ({ name }) => name,
      Class: (flavor) => flavor.class,
      vCPUs: ({ vcpus }) => vcpus,
      'Memory (MiB)': ({ memoryMiB }) => memoryMiB,
    },
    cell: (flavor) => (
      <>
        <span className="font-medium">{flavor.name}</span>
        <Size flavor={flavor} prefix={flavor.class} />
        <span className="block text-xs text-muted">
          {flavor.diskGiB} GiB disk. Guaranteed:{' '}
          {flavor.guaranteedCpu.replace(/^./, (first) => first.toLowerCase())}
        </span>
      </>
    ),
  },
  {
    key: 'answer',
    header: 'Will it start?',
    value: ({ answer }) => ANSWERS[answer].label,
    cell: ({ answer, why }) => (
      <>
        <Badge tone={ANSWERS[answer].tone}>{ANSWERS[answer].label}</Badge>
        <span className="block text-xs text-muted">{why}</span>
      </>
    ),
  },
];
