import type { Weigher } from '../rule';

/** oVirt's `max_scheduling_memory`. */
export const allocatableMemory: Weigher = {
  id: 'allocatable-memory',
  label: 'Allocatable memory',
  summary: 'Positive prefers the most memory left under the ratio, and negative the least.',
  scaling: 'from-zero',
  prepare: () => (host) => host.capacity.memoryMiB - host.used.memoryMiB,
};
