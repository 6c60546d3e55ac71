import { ownValue } from '@/lib/model/collections';
import { CAP_PREFIX, ENTITLEMENT_CLASS } from '@/lib/model/enforcement';
import type { Shape } from '@/lib/model/shape';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { MILLI } from '../entitlement';
import type { Amount, Shortage } from '../rule';
import { additiveFilter, describeAmount, resourceOf } from '../rule-builders';
import type { ClusterState } from '../state/cluster-state';
import type { HostState } from '../state/host-state';

/*
 * Placement's rule: used + needed <= (total - reserved) × ratio, and needed <= total.
 * Each resource is a filter of its own, so that the funnel shows which one runs out.
 */

/**
 * The hosts on which Nova asks for VCPU in place of PCPU (`nova/scheduler/manager.py`). In a cluster
 * without any dedicated set, that may be so of a host whose layout is unknown. Null if there is none.
 */
function fallbackTest({
  has,
  mayPinOnShared,
}: ClusterState): ((host: HostState) => boolean) | null {
  if (mayPinOnShared && !has.dedicatedSet)
    return (host) => host.pinsOnShared || !host.hasKnownLayout;
  return has.pinsOnShared ? (host) => host.pinsOnShared : null;
}

export const dedicatedCpus = additiveFilter({
  id: 'dedicated-cpus',
  label: 'Dedicated CPUs',
  summary: 'Pinned vCPUs and isolated emulator threads each take a CPU of the dedicated set.',
  amounts({ shape }, state) {
    const amount: Amount = {
      resource: 'dedicated-cpus',
      needed: shape.dedicatedCpus,
      capacity: (host) => host.capacity.dedicatedCpus,
      used: (host) => host.used.dedicatedCpus,
    };
    const isCountedAsShared = shape.mayPinOnShared && fallbackTest(state);
    if (!isCountedAsShared) return [amount];
    const capacity = (host: HostState) =>
      isCountedAsShared(host) ? Infinity : amount.capacity(host);
    return [{ ...amount, capacity }];
  },
  describe: (shortage) =>
    describeAmount(shortage, shortage.needed === 1 ? 'dedicated CPU' : 'dedicated CPUs'),
});

export const sharedVcpus = additiveFilter({
  id: 'shared-vcpus',
  label: 'Shared vCPUs',
  summary: 'Floating vCPUs stay within (shared CPUs − reserved) × the CPU allocation ratio.',
  amounts({ shape }, state) {
    const shared: Amount = {
      resource: 'shared-vcpus',
      needed: shape.sharedVcpus,
      capacity: (host) => host.capacity.sharedVcpus,
      used: (host) => host.used.sharedVcpus,
      maxUnit: (host) => host.spec.maxVcpus ?? host.total.sharedVcpus,
    };
    if (!state.has.pinsOnShared) return [shared];
    // A solver needs one amount for all hosts, so this one has no limit on the others.
    const sharedOrPinned: Amount = {
      resource: 'vcpus',
      needed: shape.mayPinOnShared ? shape.pinnedVcpus.length : shape.sharedVcpus,
      capacity: (host) => (host.pinsOnShared ? shared.capacity(host) : Infinity),
      used: shared.used,
    };
    return [shared, sharedOrPinned];
  },
  describe: (shortage) =>
    describeAmount(shortage, shortage.needed === 1 ? 'shared vCPU' : 'shared vCPUs'),
});

export const memory = additiveFilter({
  id: 'memory',
  label: 'Memory',
  summary: 'Memory stays within (total − reserved) × the RAM allocation ratio.',
  amounts: ({ shape, vm }, { platform }) => [
    {
      resource: 'memory',
      needed: shape.memoryMiB + (platform.overheadMiB?.(vm.flavor) ?? 0),
      capacity: (host) => host.capacity.memoryMiB,
      used: (host) => host.used.memoryMiB + host.used.overheadMiB,
      maxUnit: (host) => host.total.memoryMiB,
    },
  ],
  describe: (shortage) => describeAmount(shortage, 'of memory', formatMiB),
});

export const disk = additiveFilter({
  id: 'disk',
  label: 'Disk',
  summary: 'Root and ephemeral disks stay within (total − reserved) × the disk allocation ratio.',
  amounts: ({ shape }) => [
    {
      resource: 'disk',
      needed: shape.diskGiB,
      capacity: (host) => host.capacity.diskGiB,
      used: (host) => host.used.diskGiB,
      maxUnit: (host) => host.total.diskGiB,
    },
  ],
  describe: (shortage) => describeAmount(shortage, 'of disk', (size) => formatMiB(size * 1024)),
});

export const countedResources = additiveFilter({
  id: 'resources',
  label: 'Counted resources',
  summary: 'What a flavor asks for with resources:NAME, such as GPUs, must be free on the host.',
  amounts: ({ shape }) =>
    Array.from(shape.resources, ([resource, needed]) => ({
      resource,
      needed,
      capacity: (host) => ownValue(host.spec.resources, resource) ?? 0,
      used: (host) => host.used.resources.get(resource) ?? 0,
    })),
  describe: describeCounted,
});

/** The resources that a flavor asks for, in an operator's words. */
export function labelOfCounted({ resources }: Shape): string {
  const labels = Array.from(resources.keys(), (name) => {
    if (name === ENTITLEMENT_CLASS) return 'Entitlement in Placement';
    return name.startsWith(CAP_PREFIX) ? 'Its cap in Placement' : name;
  });
  return labels.join(' or ');
}

function describeCounted(shortage: Shortage): string {
  const name = resourceOf(shortage);
  if (name === ENTITLEMENT_CLASS)
    return describeAmount(shortage, 'entitlement units in Placement', (amount) =>
      formatNumber(Number(amount) / MILLI),
    );
  return describeAmount(
    shortage,
    name.startsWith(CAP_PREFIX) ? "place under its flavor's cap in Placement" : name,
  );
}
