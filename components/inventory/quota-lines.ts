import type { Quota } from '@/lib/model/cluster';
import { formatMiB, formatNumber } from '@/lib/model/words';

export const QUOTA_LINES: {
  key: keyof Quota;
  label: string;
  unit?: string;
  format(amount: number): string;
}[] = [
  { key: 'vms', label: 'VMs', format: formatNumber },
  { key: 'vcpus', label: 'vCPUs', format: formatNumber },
  { key: 'memoryMiB', label: 'Memory', unit: 'MiB', format: formatMiB },
  { key: 'publicIps', label: 'Public IPv4', format: formatNumber },
  { key: 'entitlementUnits', label: 'Entitlement units', format: formatNumber },
];
