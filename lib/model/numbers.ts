/*
 * Extra specs and aggregate metadata are text that Nova hands to Python's int() and float().
 * JavaScript's Number() is laxer: it takes "" and "0x10".
 */

const DIGITS = String.raw`\d+(?:_\d+)*`;
const INTEGER = new RegExp(`^[+-]?${DIGITS}$`);
const DECIMAL = new RegExp(
  String.raw`^[+-]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`,
  'i',
);

function readWith(pattern: RegExp, text: string): number | undefined {
  const trimmed = text.trim();
  return pattern.test(trimmed) ? Number(trimmed.replaceAll('_', '')) : undefined;
}

export function readInteger(text: string): number | undefined {
  return readWith(INTEGER, text);
}

export function readDecimal(text: string): number | undefined {
  const [, sign, word] = /^([+-]?)(inf|infinity|nan)$/.exec(text.trim().toLowerCase()) ?? [];
  if (word) return word === 'nan' ? Number.NaN : Number(`${sign}Infinity`);
  return readWith(DECIMAL, text);
}
