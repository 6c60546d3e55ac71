import { firstDuplicate, range } from '@/lib/model/collections';
import { type HeadroomError, invalid } from '@/lib/model/errors';
import { nameSchema } from '@/lib/model/fields';
import { formatNumber } from '@/lib/model/words';
import { quote } from './problems';

const MAX_HOST_NAMES = 20_000;

/** Well above the longest name, and it bounds the work of expanding one pattern. */
const MAX_PATTERN_LENGTH = 1000;

/** Commas and spaces inside brackets belong to the range. */
const PATTERN = /(?:\[[^[\]]*\]|[^\s,])+/g;
const BRACKETS = /\[([^[\]]*)\]/;
const RANGE = /^(\d{1,15})(?:\s*[-:–]\s*(\d{1,15}))?$/;

/** `cmp-[01-03,07] gpu-1` is cmp-01, cmp-02, cmp-03, cmp-07 and gpu-1. */
export function expandHostNames(text: string): string[] {
  const names: string[] = [];
  for (const [pattern] of text.matchAll(PATTERN)) {
    names.push(...expandPattern(pattern));
    checkCount(names.length);
  }
  for (const name of names) {
    const problem = nameSchema.safeParse(name).error?.issues[0];
    if (problem) throw namesError(`${quote(name)} cannot be a host's name. ${problem.message}`);
  }
  const repeated = firstDuplicate(names);
  if (repeated !== undefined) throw namesError(`${repeated} is named twice.`);
  return names;
}

function namesError(message: string): HeadroomError {
  return invalid(message, 'names');
}

function checkCount(count: number): void {
  if (count <= MAX_HOST_NAMES) return;
  throw namesError(`That is more than ${formatNumber(MAX_HOST_NAMES)} hosts. Check the ranges.`);
}

function expandPattern(pattern: string): string[] {
  if (pattern.length > MAX_PATTERN_LENGTH) throw namesError(`${quote(pattern)} is too long.`);
  let names = [''];
  // Splitting gives plain text and the insides of brackets in turn.
  for (const [index, part] of pattern.split(BRACKETS).entries()) {
    if (/[[\]]/.test(part)) throw namesError(`The brackets of ${quote(pattern)} do not pair up.`);
    const endings = index % 2 === 0 ? [part] : expandList(part);
    checkCount(names.length * endings.length);
    names = names.flatMap((name) => endings.map((ending) => name + ending));
  }
  return names;
}

function expandList(list: string): string[] {
  const numbers: string[] = [];
  for (const term of list.split(',')) {
    numbers.push(...expandRange(term.trim()));
    checkCount(numbers.length);
  }
  return numbers;
}

/** The first number's width sets the padding, so `08-10` is 08, 09 and 10. */
function expandRange(term: string): string[] {
  const [, first, last = first] = RANGE.exec(term) ?? [];
  if (!first) throw namesError(`${quote(term)} is not a number or a range such as 01-20.`);
  if (Number(first) > Number(last)) throw namesError(`The range ${quote(term)} runs backwards.`);
  checkCount(Number(last) - Number(first) + 1);
  return range(Number(first), Number(last) + 1).map((number) =>
    String(number).padStart(first.length, '0'),
  );
}
