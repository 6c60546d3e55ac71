import { readDecimal } from '@/lib/model/numbers';

type Comparison<T> = (value: T, operand: T) => boolean;

const NUMERIC = new Map<string, Comparison<number>>([
  // Nova's `=` means "at least".
  ['=', (value, operand) => value >= operand],
  ['==', (value, operand) => value === operand],
  ['!=', (value, operand) => value !== operand],
  ['>=', (value, operand) => value >= operand],
  ['<=', (value, operand) => value <= operand],
]);

const TEXTUAL = new Map<string, Comparison<string>>([
  ['<in>', (value, operand) => value.includes(operand)],
  ['s==', (value, operand) => value === operand],
  ['s!=', (value, operand) => value !== operand],
  ['s<', (value, operand) => value < operand],
  ['s<=', (value, operand) => value <= operand],
  ['s>', (value, operand) => value > operand],
  ['s>=', (value, operand) => value >= operand],
]);

/**
 * Tests an aggregate's value against an extra spec, as Nova's `extra_specs_ops.match` does.
 * Gives `unreadable` where Nova raises, such as a numeric operator on a word.
 */
export function matchRequirement(value: string, requirement: string): boolean | 'unreadable' {
  const [operator = '', ...operands] = requirement.trim().split(/\s+/);
  const [operand] = operands;

  if (operator === '<or>') {
    if (operand === undefined) return 'unreadable';
    // Every second word is taken to be `<or>`, unread.
    return operands.some((word, index) => index % 2 === 0 && word === value);
  }
  if (operator === '<all-in>') {
    return operand !== undefined && operands.every((word) => value.includes(word));
  }
  const compareText = TEXTUAL.get(operator);
  if (compareText) return operand !== undefined && compareText(value, operand);

  const compareNumbers = NUMERIC.get(operator);
  if (!compareNumbers) return value === requirement;
  if (operand === undefined) return false;
  const left = readDecimal(value);
  const right = readDecimal(operand);
  return left === undefined || right === undefined ? 'unreadable' : compareNumbers(left, right);
}
