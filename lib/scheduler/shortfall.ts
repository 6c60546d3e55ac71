import { sum } from '@/lib/model/collections';
import type { Shortage } from './rule';

/** How far a host is from fitting: each shortage adds the missing part of what is needed, 0..1. */
export function shortfall(shortages: Omit<Shortage, 'rule'>[]): number {
  return sum(shortages, ({ needed, available }) => {
    if (typeof needed !== 'number' || typeof available !== 'number' || available >= needed)
      return 1;
    return (needed - available) / needed;
  });
}
