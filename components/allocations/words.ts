import type { Allocation } from '@/lib/model/allocation';
import { listNames } from '@/lib/model/words';
import { QUOTA_LINES } from '../inventory/quota-lines';

/** "vCPUs: 64, Memory: 256 GiB; class compute; until 2027-06-30" */
export function describeAllocation({ quota, classes, startsOn, endsOn }: Allocation): string {
  const limits = QUOTA_LINES.flatMap(({ key, label, format }) => {
    const limit = quota[key];
    return limit === null ? [] : `${label}: ${format(limit)}`;
  });
  const parts = [
    limits.join(', ') || 'No limits',
    classes.length > 0 && `${classes.length === 1 ? 'class' : 'classes'} ${listNames(classes)}`,
    startsOn && `from ${startsOn}`,
    endsOn && `until ${endsOn}`,
  ];
  return parts.filter(Boolean).join('; ');
}
