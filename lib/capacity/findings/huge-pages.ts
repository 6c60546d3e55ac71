import { sum } from '@/lib/model/collections';
import type { Cell } from '@/lib/model/host';
import { requirementsOf } from '@/lib/model/requirements';
import { formatMiB } from '@/lib/model/words';
import type { Holding, HostState } from '@/lib/scheduler/state/host-state';
import { type Inspection, onHost } from './finding';

export const inspectHugePages: Inspection = ({ hosts }) => {
  const short = hosts
    .map((host) => ({ host, ...smallPageMemoryOf(host) }))
    .filter(({ poolMiB, realMiB, givenMiB }) => poolMiB > 0 && givenMiB > realMiB);
  // The RAM ratio may allow it, and swap is then the finding that follows.
  const isUnplanned = short.some(
    ({ host: { spec }, realMiB, givenMiB }) =>
      givenMiB > Math.max(realMiB * spec.ramRatio, realMiB + (spec.swapMiB ?? 0)),
  );
  return [
    {
      id: 'memory-outside-huge-pages',
      severity: isUnplanned ? 'serious' : 'warning',
      title: 'VMs without huge pages have more memory than lies outside the pool',
      why: 'Nova counts huge pages as free memory for any VM, so it admits these VMs, and the slots count more. They cannot use the pool, and would swap or be killed.',
      fix: 'Move them, or shrink the pool. Keep such VMs off these hosts with an aggregate, or give their flavors hw:mem_page_size=small.',
      evidence: short.map(({ host, poolMiB, realMiB, givenMiB }) =>
        onHost(
          host,
          `${formatMiB(givenMiB)} is given to VMs that cannot use its ${formatMiB(poolMiB)} of huge pages, and it has ${formatMiB(realMiB)} for them.`,
        ),
      ),
    },
  ];
};

function smallPageMemoryOf({ spec, total, holdings }: HostState) {
  const poolMiB = sum(spec.cells, hugePagesMiB);
  const smallKiB = Math.min(...spec.cells.map(smallPageKiB));
  // Operators often put reserved huge pages into the host's reserve too.
  const reservedMiB = Math.max(0, spec.reservedMemoryMiB - sum(spec.cells, reservedPagesMiB));
  return {
    poolMiB,
    realMiB: Math.max(0, total.memoryMiB - poolMiB - reservedMiB),
    givenMiB:
      poolMiB > 0 ? sum([...holdings.values()], (each) => smallPagesMiB(each, smallKiB)) : 0,
  };
}

function smallPageKiB({ pages }: Cell): number {
  return Math.min(...pages.map(({ sizeKiB }) => sizeKiB));
}

function hugePools(cell: Cell) {
  const smallKiB = smallPageKiB(cell);
  return cell.pages.filter(({ sizeKiB }) => sizeKiB > smallKiB);
}

function hugePagesMiB(cell: Cell): number {
  return sum(hugePools(cell), ({ sizeKiB, total }) => (sizeKiB * total) / 1024);
}

function reservedPagesMiB(cell: Cell): number {
  return sum(hugePools(cell), ({ sizeKiB, reserved }) => (sizeKiB * reserved) / 1024);
}

/** A VM of unknown size, or with pages of unknown size, may be in the pool. */
function smallPagesMiB({ sized: vm, placement }: Holding, smallKiB: number): number {
  const { pageRequest, memoryMiB } = requirementsOf(vm);
  if (vm.flavor.standIn) return 0;
  const pageKiB = placement.cells[0]?.pageSizeKiB ?? pageRequest;
  return pageKiB === null || pageKiB === 'small' || pageKiB === smallKiB ? memoryMiB : 0;
}
