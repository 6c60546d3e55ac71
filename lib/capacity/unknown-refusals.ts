import type { Refusal } from '@/lib/scheduler/explain';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import type { Shortage } from '@/lib/scheduler/rule';

export function isWantOfKnowledge({ rule }: Shortage): boolean {
  return rule === knownHost.id;
}

/** Once known, these hosts might take the VM, if need be after moves. */
export function isInDoubt({ shortages }: Refusal): boolean {
  return (
    shortages.some(isWantOfKnowledge) &&
    shortages.every((shortage) => shortage.curable || isWantOfKnowledge(shortage))
  );
}
