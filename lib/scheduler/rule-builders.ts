import { formatNumber } from '@/lib/model/words';
import type { Request } from './request';
import { type Amount, type Filter, type HostCheck, type Shortage, timesInto } from './rule';
import { type AggregateProfile, perProfile } from './state/aggregate-profile';
import type { ClusterState } from './state/cluster-state';

type Declared = Omit<Filter, 'kind' | 'prepare'>;

/** A shortage that no migration can end. */
export type Mismatch = Pick<Shortage, 'resource' | 'needed' | 'available'>;

/** The suffix of a shortage where one VM asks for more than the host has in all. */
const MAX_UNIT = ':max-unit';

/** A filter that keeps sums within a host's capacity. */
export function additiveFilter(declared: Declared & Required<Pick<Filter, 'amounts'>>): Filter {
  return {
    ...declared,
    kind: 'additive',
    prepare(request, state) {
      const amounts = declared.amounts(request, state).filter((amount) => amount.needed > 0);
      return amounts.length === 0 ? null : checkAmounts(amounts);
    },
  };
}

export function checkAmounts(amounts: Amount[]): HostCheck {
  return (host, refuse) => {
    let room = Infinity;
    for (const amount of amounts) {
      const { resource, needed } = amount;
      const capacity = amount.capacity(host);
      const maxUnit = amount.maxUnit?.(host) ?? capacity;
      const free = capacity - amount.used(host);
      if (needed > maxUnit || needed > capacity) {
        const available = Math.min(maxUnit, capacity);
        refuse?.({ resource: resource + MAX_UNIT, needed, available, curable: false });
        room = 0;
      } else if (needed > free) {
        refuse?.({ resource, needed, available: Math.max(0, free), curable: true });
        room = 0;
      } else {
        room = Math.min(room, timesInto(needed, free));
      }
    }
    return room;
  };
}

/** A filter that reads nothing of a host but its aggregates' metadata. */
export function aggregateFilter(
  declared: Declared & {
    /** Null when the request has nothing to match. */
    mismatches(
      request: Request,
      state: ClusterState,
    ): ((profile: AggregateProfile) => Mismatch[]) | null;
  },
): Filter {
  return {
    ...declared,
    kind: 'eligibility',
    prepare(request, state) {
      const find = declared.mismatches(request, state);
      if (!find) return null;
      const mismatchesOf = perProfile(find);
      return (host, refuse) => {
        const mismatches = mismatchesOf(host);
        if (mismatches.length === 0) return Infinity;
        for (const mismatch of mismatches) refuse?.({ ...mismatch, curable: false });
        return 0;
      };
    },
  };
}

/** The mismatch, if any, of a host that is set aside for the `allowed` values. */
export function setAsideFor(
  allowed: ReadonlySet<string> | undefined,
  resource: string,
  needed: string,
): Mismatch[] {
  if (!allowed || allowed.size === 0 || allowed.has(needed)) return [];
  return [{ resource, needed, available: [...allowed].join(', ') }];
}

/** "Needs 16 GiB of memory, with 12 GiB free: 4 GiB short." */
export function describeAmount(
  shortage: Shortage,
  what: string,
  format: (amount: number) => string = formatNumber,
): string {
  const needed = Number(shortage.needed);
  const available = Number(shortage.available);
  const need = `Needs ${format(needed)} ${what}`;
  if (!shortage.resource.endsWith(MAX_UNIT)) {
    return `${need}, with ${format(available)} free: ${format(needed - available)} short.`;
  }
  if (available === 0) return `${need}, and the host offers none.`;
  return `${need}, and the host offers one VM at most ${format(available)}.`;
}

export function resourceOf(shortage: Shortage): string {
  return shortage.resource.replace(MAX_UNIT, '');
}
