import { InvalidArgumentError } from 'commander';
import { readDecimal } from '@/lib/model/numbers';

export const JSON_OPTION = ['--json', 'print JSON'] as const;

export function toNumber(text: string): number {
  const value = readDecimal(text);
  if (value === undefined) throw new InvalidArgumentError('It must be a number.');
  return value;
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  headroom ${line}`).join('\n')}`;
}
