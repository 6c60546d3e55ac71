import type { VmUse } from '@/lib/model/vm-use';
import { formatMiB, formatNumber } from '@/lib/model/words';
import type { Column } from '../ui/DataTable';

export const formatPercent = (percent: number) => `${formatNumber(Math.round(10 * percent) / 10)}%`;

/** Sorts what has no data last in either order, so that it never heads a list of the idle. */
export function usageColumns<Row extends { use?: VmUse }>(descending: boolean): Column<Row>[] {
  const last = descending ? -1 : Number.MAX_SAFE_INTEGER;
  function column(
    key: 'cpuPercent' | 'peakCpuPercent' | 'peakMemoryMiB' | 'days',
    header: string,
    format: (value: number) => string,
  ): Column<Row> {
    return {
      key,
      header,
      value: ({ use }) => use?.[key] ?? last,
      cell({ use }) {
        const value = use?.[key] ?? null;
        return value === null ? <span className="text-muted">no data</span> : format(value);
      },
    };
  }
  return [
    column('cpuPercent', 'Mean CPU', formatPercent),
    column('peakCpuPercent', 'Peak CPU', formatPercent),
    column('peakMemoryMiB', 'Peak memory', formatMiB),
    column('days', 'Days with data', formatNumber),
  ];
}
