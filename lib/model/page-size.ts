/** A size in KiB, or one of Nova's three words. */
export type PageRequest = number | 'small' | 'large' | 'any';

const SIZE_WITH_UNIT = /^(\d*\.?\d+)(?:([KMGT])i?)?(B|bit|b)$/;
const PREFIXES = 'KMGT';

/**
 * Reads a page size as Nova does: KiB if bare, and binary units otherwise (`2MB` is 2048 KiB).
 * `2M` and `2mb` are not sizes.
 */
export function parsePageSizeKiB(text: string): number | undefined {
  if (/^\d+$/.test(text)) return Number(text);
  const match = SIZE_WITH_UNIT.exec(text);
  if (!match) return undefined;
  const [, amount, prefix, unit] = match;
  const power = prefix ? PREFIXES.indexOf(prefix) + 1 : 0;
  const bytes = (Number(amount) * 1024 ** power) / (unit === 'B' ? 1 : 8);
  return Math.ceil(bytes) / 1024;
}
