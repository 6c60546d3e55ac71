import type { Quota } from '@/lib/model/cluster';
import type { Column } from '../ui/DataTable';
import { InlineMeter } from '../ui/Meter';
import { QUOTA_LINES } from './quota-lines';

export const QUOTA_COLUMNS: Column<{ quota: Quota; used: Record<keyof Quota, number> }>[] =
  QUOTA_LINES.map(({ key, label, format }) => ({
    key,
    header: label,
    value: ({ used }) => used[key],
    cell: ({ used, quota }) => (
      <InlineMeter used={used[key]} capacity={quota[key] ?? Infinity} format={format} />
    ),
  }));
