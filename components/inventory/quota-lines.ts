import type { QuotaKey } from '@/lib/model/cluster';
import { formatMiB, formatNumber } from '@/lib/model/words';

export const QUOTA_LINES: {
  key: QuotaKey;
  label: string;
  unit?: string;
  /** The unit that a form uses, and how many of `unit` that is. */
  typedIn?: { unit: string; size: number };
  format(amount: number): string;
}[] = [
  { key: 'vms', label: 'VMs', format: formatNumber },
  { key: 'vcpus', label: 'vCPUs', format: formatNumber },
  {
    key: 'memoryMiB',
    label: 'Memory',
    unit: 'MiB',
    typedIn: { unit: 'GiB', size: 1024 },
    format: formatMiB,
  },
  { key: 'publicIps', label: 'Public IPv4', format: formatNumber },
  { key: 'entitlementUnits', label: 'Entitlement units', format: formatNumber },
];
