import type { ClusterSettings } from '@/lib/model/cluster';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { readInteger } from '@/lib/model/numbers';
import { SHARES_PER_CPU } from '@/lib/model/proposed-flavors';
import { shapeOf } from '@/lib/model/shape';
import { MILLI, milliUnitsPerVcpu } from './entitlement';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';

export const SHARES_SPEC = 'quota:cpu_shares';

/** What the kernel gives a VM without shares: `cpu.shares` on cgroup v1, and `cpu.weight` on v2. */
export const DEFAULT_SHARES = { 1: 1024, 2: 100 } as const;

export const SHARES_RANGES = { 1: { min: 2, max: 262_144 }, 2: { min: 2, max: 10_000 } } as const;

/** Shares that suit v2 suit v1 too. */
export const SAFE_CGROUP_VERSION = 2;

/** A flavor's shares where cgroup v2 would refuse them as the cloud passes them on, or else null. */
export function exceedsCgroupV2({ platform }: ClusterState, { extraSpecs }: Flavor): number | null {
  const shares =
    extraSpecs[SHARES_SPEC] && platform.runsNova ? readInteger(extraSpecs[SHARES_SPEC]) : 0;
  return shares && shares > SHARES_RANGES[2].max ? shares : null;
}

/**
 * A VM's shares before scaling. With entitlement on they are proportional to the CPUs that its
 * guarantee needs on this host; since the filter keeps those within the shared set, every VM's
 * part of the set is at least its guarantee. Null when the VM has none.
 */
function rawShares(flavor: Flavor, settings: ClusterSettings, host: HostState): number | null {
  if (!settings.entitlementLevels) return readInteger(flavor.extraSpecs[SHARES_SPEC] ?? '') || null;
  const shape = attempt(() => shapeOf(flavor));
  // A pinned VM competes only with low-priority borrowers, so its shares take from no guarantee.
  const vcpus = (!shape.error && shape.value.sharedVcpus) || flavor.vcpus;
  const cpus = (vcpus * milliUnitsPerVcpu(flavor, settings)) / MILLI / host.spec.unitsPerCore;
  return cpus * SHARES_PER_CPU;
}

/**
 * The `<shares>` of a VM on a host, or null if it has none. libvirt passes the number on unscaled,
 * and cgroup v2 refuses any above 10000. Capping would change the proportions, so we divide all on
 * the host by one power of two: the one that the largest flavor needs. Nova divides nothing.
 */
export function sharesOn(state: ClusterState, host: HostState, flavor: Flavor): number | null {
  return sharesLookup(state, host, [flavor])(flavor);
}

/** `sharesOn` for any VM that the host holds, or that has one of the `arriving` flavors. */
export function sharesLookup(
  state: ClusterState,
  host: HostState,
  arriving: Flavor[] = [],
): (flavor: Flavor) => number | null {
  const present = Array.from(host.holdings.values(), ({ vm }) => vm.flavor);
  const all = [...arriving, ...state.flavors.values(), ...present];
  const largest = Math.max(...all.map((each) => rawShares(each, state.settings, host) ?? 0));
  if (largest <= 0) return () => null;

  const { min, max } = SHARES_RANGES[host.spec.cgroupVersion ?? SAFE_CGROUP_VERSION];
  const isNovas = !state.settings.entitlementLevels && hasCloudFlavors(state);
  const divisor = isNovas ? 1 : divisorFor(largest, max);
  return (flavor) => {
    const shares = rawShares(flavor, state.settings, host);
    return shares === null ? null : Math.max(min, Math.round(shares / divisor));
  };
}

export function divisorFor(largest: number, most: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(largest / most)));
}

/** Whether the catalog is a real cloud's, by a connection or by its exports. */
export function hasCloudFlavors({ catalog }: ClusterState): boolean {
  return catalog.flavors.some(({ cloudId }) => cloudId !== undefined);
}
