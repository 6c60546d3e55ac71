import type { Project, Quota } from '@/lib/model/cluster';
import { sum } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { greatestCommonDivisor } from '@/lib/model/numbers';
import type { Vm } from '@/lib/model/vm';
import { isOffered, mayUseClass } from '@/lib/scheduler/admission';
import { anyNewVm, requestFor } from '@/lib/scheduler/request';
import { timesInto } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { unmodelledForFlavor } from '@/lib/scheduler/unmodelled';
import { doubtAbout } from '../doubt';
import { countSlots } from '../slot-counter';
import { competitionFor } from './competition';

/** A project as it is, or as an approved request will make it. */
export type Promised = Pick<Project, 'name' | 'quota' | 'classes'>;

/** In VMs of one flavor. */
export interface FlavorOutlook {
  flavor: string;
  vcpus: number;
  /** By the scheduler, now. */
  slots: number;
  /** The slots that other projects could take with their unused quota, in any class. */
  promised: number;
  left: number;
  /** What the asker's quota would let it add. Null if that has no limit, or nobody asks. */
  asked: number | null;
}

export interface ClassRoom {
  name: string;
  flavors: FlavorOutlook[];
  /** The flavor that leaves the most vCPUs. */
  best: FlavorOutlook | null;
  /** Projects that may use the class and have no limit. `promised` cannot count them. */
  unlimited: number;
  /** The most that the asker's quota would let it add. Null if that has no limit, or nobody asks. */
  asked: Sizes | null;
  /** The part of that which fits in what is left. */
  fits: Sizes;
  /** Partly known hosts may have more room. */
  isPartlyKnown: boolean;
  /** Nova's filters that we lack, and for which there may be less. */
  unmodelled: string[];
}

interface Counted {
  flavor: Flavor;
  like: Vm;
  slots: number;
  isPartlyKnown: boolean;
}

/** Another project that has a limit. */
interface Rival {
  project: Promised;
  unused: Sizes;
}

interface Usable {
  flavor: Flavor;
  vms: number;
}

/** What is left of a class for `asker`, or for a newcomer. It names no host. */
export function classRoom(
  state: ClusterState,
  name: string,
  others: Promised[],
  asker?: Promised,
): ClassRoom {
  const ofClass = state.catalog.flavors.filter((flavor) => flavor.class === name);
  const unusedBy = (project: Promised) => unusedOf(project.quota, state.consumedBy(project.name));
  const rivals = others.flatMap((project) => {
    const unused = unusedBy(project);
    return unused ? { project, unused } : [];
  });
  const inOtherClasses = state.catalog.flavors.filter(
    (flavor) => flavor.class !== name && rivals.some((rival) => maySpendOn(state, rival, flavor)),
  );
  const competition = competitionFor(state, asker?.name ?? '', ofClass, inOtherClasses);
  const inClass = promisedOf(state, rivals, ofClass);
  const inAnyClass = promisedOf(state, rivals, [...ofClass, ...competition.flavors]);

  const unused = asker ? unusedBy(asker) : null;
  const counted = countOffered(state, ofClass, asker?.name ?? '');
  const rooms = counted.map(({ flavor, like, slots }) => {
    // Other classes can take no more than the slots on the hosts that they share.
    const shared = countSlots(state, like, competition.hosts);
    const promised = Math.min(
      slotsTakenBy(inAnyClass, flavor),
      slotsTakenBy(inClass, flavor) + shared,
    );
    const left = Math.max(0, slots - promised);
    const asked = unused && vmsWithin(unused, flavor);
    return {
      flavor,
      outlook: { flavor: flavor.name, vcpus: flavor.vcpus, slots, promised, left, asked },
    };
  });
  const flavors = rooms.map(({ outlook }) => outlook);
  const asked =
    unused &&
    spendable(
      unused,
      counted.map(({ flavor }) => flavor),
    );
  // The limit on VMs matters: room for 128 small ones is of no use to who may have 8.
  const usable = rooms
    .filter(({ outlook }) => outlook.asked !== 0)
    .map(({ flavor, outlook }) => ({
      flavor,
      vms: Math.min(outlook.left, unused?.vms ?? Infinity),
    }));
  const fits = partThatFits(usable, asked);
  const unmodelledFor = ({ flavor }: Usable) => unmodelledForFlavor(state, flavor);
  const surelyFits = partThatFits(
    usable.filter((each) => unmodelledFor(each).length === 0),
    asked,
  );
  const isSure = SIZES.every((size) => surelyFits[size] === fits[size]);
  return {
    name,
    flavors,
    best: flavors.toSorted(mostLeftFirst)[0] ?? null,
    unlimited: others.filter((each) => mayUseClass(state, each, name) && !unusedBy(each)).length,
    asked,
    fits,
    isPartlyKnown: counted.some(({ isPartlyKnown }) => isPartlyKnown),
    unmodelled: isSure ? [] : [...new Set(usable.flatMap(unmodelledFor))],
  };
}

function maySpendOn(state: ClusterState, { project }: Rival, flavor: Flavor): boolean {
  return isOffered(flavor, project.name) && mayUseClass(state, project, flavor.class);
}

/** The most that the rivals together could spend on these flavors. */
function promisedOf(state: ClusterState, rivals: Rival[], flavors: Flavor[]): Sizes {
  const promises = rivals.map((rival) => {
    const open = flavors.filter((flavor) => maySpendOn(state, rival, flavor));
    return spendable(rival.unused, open);
  });
  return sizesBy((size) => sum(promises, (promise) => promise[size]));
}

/** Each size goes by the flavor that has the most room for it. */
function partThatFits(usable: Usable[], asked: Sizes | null): Sizes {
  return sizesBy((size) => {
    const room = Math.max(0, ...usable.map(({ flavor, vms }) => vms * sizeOf(flavor, size)));
    return Math.min(room, asked?.[size] ?? Infinity);
  });
}

/** No room is enough for a quota without a limit. */
export function fitsInFull({ asked, fits, best }: ClassRoom): boolean {
  return best !== null && asked !== null && SIZES.every((size) => fits[size] >= asked[size]);
}

function countOffered(state: ClusterState, flavors: Flavor[], project: string): Counted[] {
  return flavors.flatMap((flavor) => {
    const like = attempt(() => anyNewVm(state, flavor, { project }));
    if (like.error || !isOffered(flavor, project)) return [];
    const isPartlyKnown = state.hosts.some(doubtAbout(state, requestFor(state, like.value)));
    return { flavor, like: like.value, slots: countSlots(state, like.value), isPartlyKnown };
  });
}

/** Others may spend their quota on any flavor, so it counts by its vCPUs or memory, whichever is more. */
function slotsTakenBy({ vcpus, memoryMiB }: Sizes, flavor: Flavor): number {
  return Math.ceil(Math.max(vcpus / flavor.vcpus, memoryMiB / flavor.memoryMiB));
}

function mostLeftFirst(a: FlavorOutlook, b: FlavorOutlook): number {
  return (
    b.left * b.vcpus - a.left * a.vcpus ||
    b.slots * b.vcpus - a.slots * a.vcpus ||
    a.vcpus - b.vcpus
  );
}

const SIZES = ['vms', 'vcpus', 'memoryMiB'] as const;
type Size = (typeof SIZES)[number];
export type Sizes = Record<Size, number>;

function sizesBy(amountOf: (size: Size) => number): Sizes {
  return { vms: amountOf('vms'), vcpus: amountOf('vcpus'), memoryMiB: amountOf('memoryMiB') };
}

function sizeOf(flavor: Flavor, size: Size): number {
  return size === 'vms' ? 1 : flavor[size];
}

/** Infinite where there is no limit. Null if none of the three has one. */
function unusedOf(quota: Quota, used: Sizes): Sizes | null {
  if (SIZES.every((size) => quota[size] === null)) return null;
  return sizesBy((size) => Math.max(0, (quota[size] ?? Infinity) - used[size]));
}

function vmsWithin(unused: Sizes, flavor: Flavor): number {
  return Math.min(...SIZES.map((size) => timesInto(sizeOf(flavor, size), unused[size])));
}

/**
 * The most of each size that unused quota can be spent on, in any mix of the flavors. Each limit
 * bounds the others: 8 VMs of at most 16 vCPUs are at most 128 vCPUs.
 */
function spendable(unused: Sizes, flavors: Flavor[]): Sizes {
  const affordable = flavors.filter((flavor) => vmsWithin(unused, flavor) > 0);
  if (affordable.length === 0) return sizesBy(() => 0);
  return sizesBy((size) => {
    const boundBy = (limit: Size) =>
      Math.max(
        ...affordable.map((each) => (unused[limit] * sizeOf(each, size)) / sizeOf(each, limit)),
      );
    const step = affordable.map((each) => sizeOf(each, size)).reduce(greatestCommonDivisor);
    return step * Math.floor(Math.min(...SIZES.map(boundBy)) / step);
  });
}
