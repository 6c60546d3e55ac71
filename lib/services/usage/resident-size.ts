import { sum } from '@/lib/model/collections';
import { requirementsOf } from '@/lib/model/requirements';
import { RESIDENT } from '@/lib/model/usage';
import type { Vm } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { runningOn } from '@/lib/scheduler/state/host-load';
import type { HostState } from '@/lib/scheduler/state/host-state';

/*
 * Linux leaves hugetlbfs pages out of a process's resident size (`Documentation/filesystems/proc`),
 * so that of a VM on huge pages is only QEMU's own memory.
 */

export const BYTES_PER_MIB = 1024 ** 2;

const GUEST_TOTAL = 'libvirt_domain_memory_stats_available_bytes';
/** Not `usable`: resident size counts the guest's caches as used, too. */
const GUEST_FREE = 'libvirt_domain_memory_stats_unused_bytes';

/** By the key of the host or VM. */
type Bytes = Map<string, number>;

/** A query that also names another measure of memory is taken to allow for huge pages itself. */
export function readsResidentSize(query: string): boolean {
  const measures = query.match(/\w*_(memory|hugepages)_\w*/gi) ?? [];
  return measures.length > 0 && measures.every((name) => name === RESIDENT);
}

/** A VM holds all its huge pages, whatever the guest does with them. */
export function withHugePages(state: ClusterState, resident: Bytes): Bytes {
  const used: Bytes = new Map();
  for (const [name, bytes] of resident) {
    const host = state.host(name);
    const hugeBytes = BYTES_PER_MIB * sum(onHugePages(host), (vm) => vm.flavor.memoryMiB);
    const leftBytes = Math.max(0, BYTES_PER_MIB * host.total.memoryMiB - bytes);
    used.set(name, bytes + Math.min(hugeBytes, leftBytes));
  }
  return used;
}

/**
 * A VM on huge pages has its guest's figure, or none. Any other has the greater of the two, since a
 * cloud does not show every use of huge pages.
 */
export async function withGuestFigures(
  state: ClusterState,
  resident: Bytes,
  query: string,
  ask: (query: string) => Promise<Bytes>,
): Promise<Bytes> {
  // The same query, so that its selectors and its join hold for these too.
  const totals = await ask(query.replaceAll(RESIDENT, GUEST_TOTAL));
  const frees = await ask(query.replaceAll(RESIDENT, GUEST_FREE));
  const hidden = idsOnHugePages(state);
  const used: Bytes = new Map();
  for (const [id, bytes] of resident) {
    // The exporters give 0 for a figure that they lack.
    const free = frees.get(id);
    const ofGuest = free ? (totals.get(id) ?? 0) - free : 0;
    const best = hidden.has(id) ? ofGuest : Math.max(bytes, ofGuest);
    if (best > 0) used.set(id, best);
  }
  return used;
}

export function idsOnHugePages({ hosts }: ClusterState): Set<string> {
  return new Set(hosts.flatMap(onHugePages).map(({ id }) => id));
}

function onHugePages(host: HostState): Vm[] {
  return runningOn(host).filter((vm) => {
    const page = vm.placement?.cells[0]?.pageSizeKiB ?? requirementsOf(vm).pageRequest;
    if (typeof page === 'number') return host.cells.some((cell) => page > cell.smallPool.sizeKiB);
    // Nova gives such a VM the largest pages that fit.
    if (page === 'any')
      return !host.hasKnownLayout || host.cells.some(({ pools }) => pools.length > 1);
    return page === 'large';
  });
}
