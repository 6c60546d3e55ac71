import { cached, canonicalJson, sum } from '@/lib/model/collections';
import {
  CAP_PREFIX,
  type CloudChange,
  ENTITLEMENT_CLASS,
  type OwnInventory,
  ownName,
  UNLIMITED_TOTAL,
} from '@/lib/model/enforcement';
import type { Flavor } from '@/lib/model/flavor';
import type { Host } from '@/lib/model/host';
import { SHARES_PER_CPU } from '@/lib/model/proposed-flavors';
import { shapeOf } from '@/lib/model/shape';
import { sizedAt, type Vm } from '@/lib/model/vm';
import { FLAVOR_CAP_SPEC } from '@/lib/scheduler/catalog-rules';
import { MILLI, milliUnitsPerVcpu } from '@/lib/scheduler/entitlement';
import { entitlementCapacity } from '@/lib/scheduler/filters/entitlement';
import { capOf } from '@/lib/scheduler/filters/host-limits';
import {
  divisorFor,
  SAFE_CGROUP_VERSION,
  SHARES_RANGES,
  SHARES_SPEC,
} from '@/lib/scheduler/shares';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import {
  type Decision,
  hostsWithProvider,
  namesAskedBy,
  type Proposal,
  type Subject,
  specChanges,
} from './proposal';

/* The rules that Placement enforces by counting a resource class of ours. */

interface Count {
  resourceClass: string;
  limitOn(host: HostState): number;
  /** What a VM of a flavor takes. */
  amountOf(flavor: Flavor): number;
}

export function proposeEntitlement(subject: Subject, { undo }: Decision): Proposal {
  const { state } = subject;
  const lack = state.settings.entitlementLevels
    ? null
    : 'The cluster has no entitlement levels. Set them in Settings.';
  if (undo || lack)
    return {
      ...propose(subject, ENTITLEMENT_CLASS, [], () => ({ [SHARES_SPEC]: undefined })),
      lack,
    };

  const amountOf = (flavor: Flavor) => milliUnitsOf(flavor, state);
  const sharesOf = cloudSharesIn(state);
  const count = { resourceClass: ENTITLEMENT_CLASS, limitOn: entitlementCapacity, amountOf };
  const proposal = propose(subject, ENTITLEMENT_CLASS, [count], (flavor) => ({
    [SHARES_SPEC]: sharesOf(flavor),
  }));
  return {
    ...proposal,
    lack,
    olderVms: subject.vms.filter((vm) => vm.placement && lacksFloor(vm.flavor, sharesOf)),
  };
}

function milliUnitsOf(flavor: Flavor, { settings }: ClusterState): number {
  return shapeOf(flavor).sharedVcpus * milliUnitsPerVcpu(flavor, settings);
}

type SharesOf = (flavor: Flavor) => number | undefined;

/** In proportion to the entitlement, on one scale for all hosts, since a flavor has one figure. */
export function cloudSharesIn(state: ClusterState): SharesOf {
  const raw = (flavor: Flavor) => (SHARES_PER_CPU * milliUnitsOf(flavor, state)) / MILLI;
  const { min, max } = SHARES_RANGES[SAFE_CGROUP_VERSION];
  const divisor = divisorFor(Math.max(1, ...state.catalog.flavors.map(raw)), max);
  return (flavor) =>
    raw(flavor) > 0 ? Math.max(min, Math.round(raw(flavor) / divisor)) : undefined;
}

/** Whether a VM's copy of its flavor lacks the shares that deliver its entitlement. */
export function lacksFloor(flavor: Flavor, sharesOf: SharesOf): boolean {
  const shares = sharesOf(flavor);
  return (
    shares !== undefined &&
    (flavor.extraSpecs[SHARES_SPEC] !== String(shares) || heldOf(flavor, ENTITLEMENT_CLASS) === 0)
  );
}

export function proposeCaps(subject: Subject, { undo }: Decision): Proposal {
  const { state, vms } = subject;
  const counts = state.catalog.flavors.flatMap((flavor): Count[] => {
    const limitOn = capOf(state, flavor);
    const amountOf = ({ name }: Flavor) => Number(name === flavor.name);
    return limitOn ? [{ resourceClass: ownName(CAP_PREFIX, flavor.name), limitOn, amountOf }] : [];
  });
  const lack =
    counts.length > 0 ? null : `No flavor has a cap. Give one the extra spec ${FLAVOR_CAP_SPEC}.`;
  const kept = undo ? [] : counts;
  const olderVms = vms.filter(
    ({ flavor, placement }) => placement && kept.some((count) => shortfallOf(flavor, count) > 0),
  );
  return { ...propose(subject, CAP_PREFIX, kept, () => ({})), lack, olderVms };
}

function heldOf(flavor: Flavor, resourceClass: string): number {
  return shapeOf(flavor).resources.get(resourceClass) ?? 0;
}

/** What the rule counts for a VM and Placement does not. It is negative where Placement counts more. */
function shortfallOf(flavor: Flavor, { amountOf, resourceClass }: Count): number {
  return amountOf(flavor) - heldOf(flavor, resourceClass);
}

/** The flavors of the VMs that hold room on each host. */
function flavorsByHost(vms: readonly Vm[]): Map<string, Flavor[]> {
  const byHost = new Map<string, Flavor[]>();
  for (const vm of vms) {
    // A VM that starts where it is claims nothing more.
    const isElsewhere = vm.claim?.flavor || vm.claim?.host !== vm.placement?.host;
    for (const room of [vm.placement, isElsewhere ? vm.claim : null])
      if (room) cached(byHost, room.host, () => []).push(sizedAt(vm, room).flavor);
  }
  return byHost;
}

/** Placement lets no VM leave a provider that is over its capacity, so that is never below what is held. */
function inventoryFor(count: Count, host: HostState, flavors: Flavor[]): OwnInventory {
  const limit = count.limitOn(host);
  if (limit >= UNLIMITED_TOTAL) return LIFTED;
  const held = sum(flavors, (flavor) => heldOf(flavor, count.resourceClass));
  const older = sum(flavors, (flavor) => Math.max(0, shortfallOf(flavor, count)));
  // An inventory cannot be empty.
  const total = Math.max(1, limit, held);
  return { total, reserved: total - held - Math.max(0, limit - held - older) };
}

const LIFTED: OwnInventory = { total: UNLIMITED_TOTAL, reserved: 0 };

/** A class that is not among the `counts` has no limit for as long as anything asks for it, and then goes. */
function propose(
  { state, vms }: Subject,
  prefix: string,
  counts: Count[],
  borrowedBy: (flavor: Flavor) => Record<string, number | undefined>,
): Omit<Proposal, 'lack'> {
  const { flavors } = state.catalog;
  const asked = namesAskedBy([...flavors, ...vms.map(({ flavor }) => flavor)], 'resources', prefix);
  const residents = flavorsByHost(vms);

  const inventories = hostsWithProvider(state).flatMap(({ host, at }) => {
    const present = host.spec.provider?.own ?? {};
    const wanted = new Map<string, OwnInventory | null>();
    for (const name of Object.keys(present)) if (name.startsWith(prefix)) wanted.set(name, null);
    for (const name of asked) wanted.set(name, LIFTED);
    for (const count of counts)
      wanted.set(count.resourceClass, inventoryFor(count, host, residents.get(host.name) ?? []));

    let hasProvider = host.spec.provider?.own !== undefined;
    return [...wanted].flatMap(([resourceClass, after]): CloudChange[] => {
      const before = present[resourceClass] ?? null;
      if (canonicalJson(before) === canonicalJson(after)) return [];
      const isNewProvider = !hasProvider;
      hasProvider = true;
      const isUpkeep = after === null || before?.total === after.total;
      return [{ kind: 'inventory', ...at, resourceClass, before, after, isNewProvider, isUpkeep }];
    });
  });

  const specs = flavors.flatMap((flavor) => {
    const amounts = counts
      .filter(({ amountOf }) => amountOf(flavor) > 0)
      .map(({ resourceClass, amountOf }) => [
        `resources:${resourceClass}`,
        String(amountOf(flavor)),
      ]);
    return specChanges(flavor, {
      prefix: `resources:${prefix}`,
      own: Object.fromEntries(amounts),
      borrowed: borrowedBy(flavor),
    });
  });
  const dropped = [...asked].filter(
    (name) => !counts.some(({ resourceClass }) => resourceClass === name),
  );
  const askingVms = vms.filter(({ flavor }) => dropped.some((name) => heldOf(flavor, name) > 0));
  return { changes: [...inventories, ...specs], olderVms: [], askingVms };
}

/**
 * `reserved` stands for the older VMs, which Headroom's own rule counts one by one. Left in, it
 * would hide from plans the room that moving one of them frees.
 */
export function withoutReserves(host: Host, prefixes: string[]): Host {
  const own = Object.entries(host.provider?.own ?? {}).filter(
    ([name, { reserved }]) => reserved > 0 && prefixes.some((prefix) => name.startsWith(prefix)),
  );
  if (own.length === 0) return host;
  return {
    ...host,
    resources: {
      ...host.resources,
      ...Object.fromEntries(own.map(([name, { total }]) => [name, total])),
    },
  };
}

/** The hosts on which Placement counts more for some VM than its level now says, as after that was lowered. */
export function overcountedHosts({ state, vms }: Subject): Set<string> {
  const overcounted = vms.filter(
    ({ flavor }) => heldOf(flavor, ENTITLEMENT_CLASS) > milliUnitsOf(flavor, state),
  );
  return new Set(flavorsByHost(overcounted).keys());
}
