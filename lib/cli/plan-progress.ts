import { formatNumber } from '@/lib/model/words';
import type { Goal, PlanProgress } from '@/lib/planner/plan';
import { MEASURES } from './plan-text';
import { statusLine } from './status-line';

export function progressLine(goal: Goal, stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'>) {
  const rewrite = statusLine(stream);
  return {
    show({ value, bound }: PlanProgress): void {
      const best =
        value === null ? 'No plan yet' : `${MEASURES[goal.kind]}: ${formatNumber(value)}`;
      const limit = bound === null ? '' : ` (bound: ${formatNumber(bound)})`;
      rewrite(`Planning. ${best}${limit}`);
    },
    clear: () => rewrite(''),
  };
}
