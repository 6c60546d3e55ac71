import { itemAt } from '@/lib/model/collections';
import type { Placement } from '@/lib/model/vm';
import { ON_TWO_HOSTS } from '@/lib/model/vm-status';
import type { VmReport } from '../driver';
import type { Adopted } from './adopt';
import type { Sighting } from './virsh';

export type Copy = Sighting & Adopted;

const STANDING = ['running', 'shut off'];

/** The copy that runs comes first, then one that is paused, and then those that are only defined. */
export function inOrder(copies: Copy[]): Copy[] {
  function rank({ state, reason, isActive }: Copy): number {
    if (state === 'running') return 0;
    if (!isActive) return 3;
    return reason === 'migrating' || reason === 'starting up' ? 2 : 1;
  }
  return copies.toSorted((a, b) => rank(a) - rank(b));
}

/** One VM, from all the hosts' copies of it. A second one that is active holds its room too. */
export function reportOn(copies: Copy[]): VmReport & { claim: Placement | null } {
  const ordered = inOrder(copies);
  const own = itemAt(ordered, 0);
  const other = ordered[1]?.isActive ? ordered[1] : undefined;
  const cloudState = other ? describeBoth(own, other) : describeOne(own);
  return {
    state: own.isActive ? 'running' : 'stopped',
    placement: own.placement,
    claim: other?.placement ?? null,
    cloudId: own.uuid,
    ...(cloudState && { cloudState }),
    domain: { ...own.facts, hosts: ordered.map(({ host }) => host) },
  };
}

function describeOne({ state, hasManagedSave, isActive }: Copy): string | undefined {
  // A start would resume it on the pins that it was saved with.
  if (hasManagedSave && !isActive) return 'saved';
  return STANDING.includes(state) ? undefined : state;
}

function describeBoth(own: Copy, other: Copy): string {
  if (other.state === 'running') return ON_TWO_HOSTS;
  const isBroken = [own, other].some(({ reason }) => reason === 'post-copy failed');
  return isBroken ? 'split by a broken post-copy migration' : 'being migrated';
}
