import type { Project, Quota } from '@/lib/model/cluster';
import { sum } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { isOffered, mayUseClass } from '@/lib/scheduler/admission';
import { newVm } from '@/lib/scheduler/request';
import { timesInto } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { countSlots } from '../slots';

/** A project as it is, or as an approved request will make it. */
export type Promised = Pick<Project, 'name' | 'quota' | 'classes'>;

/** In VMs of one flavor. */
export interface FlavorOutlook {
  flavor: string;
  vcpus: number;
  /** By the scheduler, now. */
  slots: number;
  /** What other projects' unused quota would let them start. */
  promised: number;
  left: number;
  /** What the asker's quota would let it add. Null if that has no limit, or nobody asks. */
  asked: number | null;
}

export interface ClassRoom {
  name: string;
  flavors: FlavorOutlook[];
  /** The flavor that leaves the most vCPUs, by which the class is judged. */
  best: FlavorOutlook | null;
  /** Projects that may use the class and have no limit. `promised` cannot count them. */
  unlimited: number;
}

/** What is left of a class for `asker`, or for a newcomer. It names no host. */
export function classRoom(
  state: ClusterState,
  name: string,
  others: Promised[],
  asker?: Promised,
): ClassRoom {
  const entitled = others.filter((project) => mayUseClass(state, project, name));
  const offered = state.catalog.flavors.filter(
    (flavor) => flavor.class === name && isOffered(flavor, asker?.name ?? ''),
  );
  const flavors = offered.flatMap((flavor): FlavorOutlook[] => {
    const slots = attempt(() =>
      countSlots(state, newVm('', flavor, { project: asker?.name ?? '' })),
    );
    if (slots.error) return [];
    const rivals = entitled.filter((project) => isOffered(flavor, project.name));
    const promised = sum(rivals, (project) => unusedQuota(state, project, flavor) ?? 0);
    return [
      {
        flavor: flavor.name,
        vcpus: flavor.vcpus,
        slots: slots.value,
        promised,
        left: Math.max(0, slots.value - promised),
        asked: asker ? unusedQuota(state, asker, flavor) : null,
      },
    ];
  });
  const [best = null] = flavors.toSorted(
    (a, b) =>
      b.left * b.vcpus - a.left * a.vcpus ||
      b.slots * b.vcpus - a.slots * a.vcpus ||
      a.vcpus - b.vcpus,
  );
  return {
    name,
    flavors,
    best,
    unlimited: entitled.filter(({ quota }) => !limitsSize(quota)).length,
  };
}

function limitsSize({ vms, vcpus, memoryMiB }: Quota): boolean {
  return vms !== null || vcpus !== null || memoryMiB !== null;
}

/** How many more VMs of a flavor the quota allows. Null for no limit. */
function unusedQuota(
  state: ClusterState,
  { name, quota }: Promised,
  flavor: Flavor,
): number | null {
  if (!limitsSize(quota)) return null;
  const used = state.consumedBy(name);
  return Math.min(
    timesInto(1, (quota.vms ?? Infinity) - used.vms),
    timesInto(flavor.vcpus, (quota.vcpus ?? Infinity) - used.vcpus),
    timesInto(flavor.memoryMiB, (quota.memoryMiB ?? Infinity) - used.memoryMiB),
  );
}
