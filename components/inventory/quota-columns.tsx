import type { Quota } from '@/lib/model/cluster';
import type { Column } from '../ui/DataTable';
import { InlineMeter } from '../ui/Meter';
import { QUOTA_LINES } from './quota-lines';

export const QUOTA_COLUMNS: Column<{ quota: Quota; used: Record<keyof Quota, number> }>[] =
  QUOTA_LINES.map(({ key, label, unit, format }) => ({
    key,
    header: label,
    value: ({ used }) => used[key],
    csv: {
      [`${label} used${unit ? ` (${unit})` : ''}`]: ({ used }) => used[key],
      [`${label} quota${unit ? ` (${unit})` : ''}`]: ({ quota }) => quota[key],
    },
    cell: ({ used, quota }) => (
      <InlineMeter used={used[key]} capacity={quota[key] ?? Infinity} format={format} />
    ),
  }));
