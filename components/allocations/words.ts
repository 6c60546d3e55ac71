import { type Allocation, classesBeyond } from '@/lib/model/allocation';
import { listNames } from '@/lib/model/words';
import { QUOTA_LINES } from '../inventory/quota-lines';

export function describeLimit(limit: number | null, format: (amount: number) => string): string {
  return limit === null ? 'no limit' : format(limit);
}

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

/** Only what differs, such as "vCPUs: 32 → 64; gains compute". */
export function describeAmendment(present: Allocation, requested: Allocation): string {
  const limits = QUOTA_LINES.flatMap(({ key, label, format }) => {
    const [was, is] = [present, requested].map(({ quota }) => describeLimit(quota[key], format));
    return was === is ? [] : `${label}: ${was} → ${is}`;
  });
  const [gained, lost] = [classesBeyond(requested, present), classesBeyond(present, requested)];
  const { startsOn, endsOn } = requested;
  const parts = [
    limits.join(', '),
    gained.length > 0 && `gains ${listNames(gained)}`,
    lost.length > 0 && `gives up ${listNames(lost)}`,
    startsOn && `from ${startsOn}`,
    endsOn !== present.endsOn && (endsOn ? `until ${endsOn}` : 'with no end'),
  ];
  return parts.filter(Boolean).join('; ') || 'Nothing that it lacks';
}
