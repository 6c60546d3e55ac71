import type { Policy } from '@/lib/model/cluster';
import { readDecimal } from '@/lib/model/numbers';
import type { AggregateNumber, AggregateProfile } from './state/aggregate-profile';
import type { HostState } from './state/host-state';

export const AGGREGATE_RATIOS_FILTER = 'aggregate-ratios';

export const RATIO_KEYS = {
  cpuRatio: 'cpu_allocation_ratio',
  ramRatio: 'ram_allocation_ratio',
} as const;
export type RatioName = keyof typeof RATIO_KEYS;

/** What each ratio multiplies. */
export const RATIO_AMOUNTS = {
  cpuRatio: { resource: 'shared-vcpus', amount: 'sharedVcpus', reserve: 'reservedCpus' },
  ramRatio: { resource: 'memory', amount: 'memoryMiB', reserve: 'reservedMemoryMiB' },
} as const;

export function aggregateRatio(
  profile: AggregateProfile,
  name: RatioName,
): AggregateNumber | undefined {
  return profile.smallest(RATIO_KEYS[name], readDecimal);
}

/**
 * The ratio in force on a host, and the aggregate that set it, if one did. The smallest wins.
 * The host's own ratio is among them, because the cloud admits no more than that.
 */
export function effectiveRatio(
  host: Pick<HostState, 'spec' | 'profile'>,
  name: RatioName,
  policy: Policy,
): { value: number; aggregate: string | null } {
  const own = { value: host.spec[name], aggregate: null };
  if (!policy.filters.includes(AGGREGATE_RATIOS_FILTER)) return own;
  const smallest = aggregateRatio(host.profile, name);
  return smallest && smallest.value <= own.value ? smallest : own;
}
