import { withQuery } from '../paths';

export const CALCULATORS = {
  ratio: 'Ratio',
  split: 'Core split',
  contention: 'Contention',
  memory: 'Swap and reserve',
  addresses: 'IPv4',
} as const;
export type Calculator = keyof typeof CALCULATORS;

export function calculatorPath(tab: Calculator, from: { cluster?: string; host?: string }): string {
  return withQuery('/calculator', { tab, ...from });
}
