import { sum } from '@/lib/model/collections';
import { count, formatNumber } from '@/lib/model/words';
import type { Sizing } from './sizing';

/** The answer, in a sentence. */
export function describeSizing(sizing: Sizing): string {
  if (sizing.orders === null)
    return sizing.isInDoubt
      ? `Cannot tell how many hosts it takes, because too little is known of these kinds to place ${sizing.flavor}. Import their files.`
      : `No number of these hosts will do, because an empty one refuses ${sizing.flavor}.`;
  const { orders, cost, isInDoubt } = sizing;
  if (orders.length === 0) return 'No new host is needed.';
  const hosts = count(
    sum(orders, (order) => order.hosts),
    'host',
  );
  const spares = sum(orders, (order) => order.spares);
  const kinds = orders.length > 1 ? `of ${orders.length} kinds` : `like ${orders[0]?.like}`;
  const price = cost === null ? '' : `, for ${formatNumber(cost)} in all`;
  return `${isInDoubt ? 'At most ' : ''}${hosts} ${kinds}${spares > 0 ? `, and ${formatNumber(spares)} more as spare` : ''}${price}.`;
}

/** What the answer rests on. */
export function describeTrial(sizing: Sizing & { orders: unknown[] }, kinds: number): string {
  const { vms, refusedWithOneFewer, isInDoubt, orders } = sizing;
  if (vms === 0) return 'No flavor is expected to gain a VM.';
  const sentences = [
    `The scheduler started ${vms === 1 ? 'the VM' : `all ${count(vms, 'VM')}`}.`,
    refusedWithOneFewer !== null &&
      `With one host fewer it refused ${orders.length > 1 ? 'at least ' : ''}${count(refusedWithOneFewer, 'VM')}.`,
    orders.length > 0 && Math.max(kinds, orders.length) > 1 && 'A better mix may exist.',
    isInDoubt && 'Hosts whose size, layout or pins are unknown may have room too.',
    'Quotas and public addresses are not counted.',
  ];
  return sentences.filter(Boolean).join(' ');
}
