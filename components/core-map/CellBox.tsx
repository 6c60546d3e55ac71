import type { ReactNode } from 'react';
import type { MappedCell, MappedCpu } from '@/lib/capacity/host-map';
import { formatMiB, formatNumber, formatPageSize } from '@/lib/model/words';
import { cn } from '../ui/cn';

/** A NUMA node: its memory, and its cores with sibling threads kept together. */
export function CellBox({
  cell,
  renderCpu,
  children,
}: {
  cell: MappedCell;
  renderCpu(cpu: MappedCpu): ReactNode;
  /** Its devices. */
  children?: ReactNode;
}) {
  const usedMiB = cell.boundMiB + cell.floatingMiB;
  const width = (memoryMiB: number) => ({
    width: `${(100 * memoryMiB) / (Math.max(cell.memoryMiB, usedMiB) || 1)}%`,
  });
  const hasSiblings = cell.cores.some((core) => core.length > 1);
  return (
    <div className="min-w-0 space-y-2.5 rounded-lg border bg-surface p-3">
      <div className="flex flex-wrap items-baseline justify-between gap-x-3">
        <span className="eyebrow text-ink">NUMA node {cell.id}</span>
        <span className="text-xs text-muted">{describePools(cell)}</span>
      </div>
      <div className="space-y-1">
        <div aria-hidden className="flex h-2 overflow-hidden rounded-sm bg-line">
          <div className="bg-level-3 transition-[width]" style={width(cell.boundMiB)} />
          <div className="hatched bg-level-1 transition-[width]" style={width(cell.floatingMiB)} />
        </div>
        <div className="flex flex-wrap justify-between gap-x-3 text-xs text-muted">
          <span>{describeMemory(cell)}</span>
          {cell.hugePages.map(({ sizeKiB, used, total }) => (
            <span key={sizeKiB}>
              {formatNumber(used)} of {formatNumber(total)} × {formatPageSize(sizeKiB)} pages
            </span>
          ))}
        </div>
      </div>
      <div
        className="grid items-start"
        style={{ gridTemplateColumns: columnsFor(cell), gap: `${GAP_REM}rem` }}
      >
        {cell.cores.map((core) => (
          <div
            key={core[0]?.cpu}
            className={cn(
              'grid gap-0.5',
              hasSiblings && 'rounded-md border bg-page p-0.5',
              core.length > 2 && 'grid-cols-2',
            )}
          >
            {core.map(renderCpu)}
          </div>
        ))}
      </div>
      {children}
    </div>
  );
}

/** Wide enough for a mark and a tag of two letters, with their borders. */
const LEAST_CPU_REM = 1.75;
const GAP_REM = 0.1875;

/**
 * Rows of equal length, as on a die: 16 cores are 2 rows of 8, and 44 are 4 of 11. Where the node is
 * too narrow for that, the rows are shorter.
 */
function columnsFor({ cores }: MappedCell): string {
  const isWide = cores.some((core) => core.length > 2);
  const rows = Math.ceil(cores.length / (isWide ? 5 : 11));
  const columns = Math.ceil(cores.length / (rows || 1)) || 1;
  const share = `(100% - ${(columns - 1) * GAP_REM}rem) / ${columns} - 0.1px`;
  const least = isWide ? 2 * LEAST_CPU_REM : LEAST_CPU_REM;
  return `repeat(auto-fill, clamp(${least}rem, ${share}, ${isWide ? 6 : 5}rem))`;
}

function describeMemory({ boundMiB, floatingMiB, memoryMiB }: MappedCell): string {
  if (memoryMiB === 0) return 'no memory';
  const usedMiB = boundMiB + floatingMiB;
  return [
    `${formatMiB(usedMiB)} of ${formatMiB(memoryMiB)}`,
    usedMiB > memoryMiB && 'oversubscribed',
    floatingMiB > 0 && `${boundMiB === 0 ? 'all' : formatMiB(floatingMiB)} floating`,
  ]
    .filter(Boolean)
    .join(', ');
}

function describePools({ dedicatedCpus, freeDedicated, sharedCpus, cores }: MappedCell): string {
  if (cores.length === 0) return 'no CPUs';
  return [
    dedicatedCpus > 0 &&
      (freeDedicated === null
        ? `${dedicatedCpus} dedicated`
        : `${freeDedicated} of ${dedicatedCpus} dedicated free`),
    sharedCpus > 0 && `${sharedCpus} shared`,
  ]
    .filter(Boolean)
    .join(' · ');
}
