import { invalid } from '@/lib/model/errors';
import { formatNumber } from '@/lib/model/words';

interface Bounds {
  min: number;
  max: number;
  whole?: boolean;
}

/** Refuses a typed number that is out of range, or no number at all. */
export function checkBounds(value: number, what: string, field: string, bounds: Bounds): void {
  const { min, max, whole = false } = bounds;
  if (value >= min && value <= max && (!whole || Number.isInteger(value))) return;
  const kind = whole ? 'a whole number' : 'a number';
  throw invalid(
    `${what} must be ${kind} from ${formatNumber(min)} to ${formatNumber(max)}.`,
    field,
  );
}
