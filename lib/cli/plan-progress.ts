import { formatNumber } from '@/lib/model/words';
import type { Goal, PlanProgress } from '@/lib/planner/plan';
import { MEASURES } from './plan-text';

const ERASE_LINE = '\r\u001b[K';

/** One line that is rewritten as the search goes on. A file or a pipe gets nothing. */
export function progressLine(goal: Goal, stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'>) {
  let shown = '';
  function rewrite(line: string): void {
    if (stream.isTTY && line !== shown) stream.write(ERASE_LINE + line);
    shown = line;
  }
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
