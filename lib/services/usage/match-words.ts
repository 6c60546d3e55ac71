import { printable } from '@/lib/drivers/clean-text';
import type { PrometheusSettings, Subject } from '@/lib/model/usage';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { type Match, type Measured, NOUNS } from './measure';

export interface MatchReport {
  summary: string;
  /** What went unmatched and why, a sentence each. */
  problems: string[];
}

const LONGEST_NAME = 80;

export function describeMatches(
  measured: Record<Subject, Measured>,
  settings: PrometheusSettings,
): MatchReport {
  const share = ({ measurements, possible }: Measured, noun: string) =>
    `${formatNumber(measurements.length)} of ${count(possible, noun)}`;
  return {
    summary: `Matched ${share(measured.host, 'host')} and ${share(measured.vm, 'running VM')}.`,
    problems: (['host', 'vm'] as const).flatMap((subject) =>
      problemsOf(NOUNS[subject], measured[subject], settings[subject].label),
    ),
  };
}

function problemsOf(noun: string, measured: Measured, label: string): string[] {
  const { cpu, memory, impossible, measurements } = measured;
  const problems = [
    ...mismatchesOf(`The ${noun} CPU query`, cpu, label),
    ...mismatchesOf(`The ${noun} memory query`, memory, label),
  ];
  if (impossible > 0) {
    problems.push(
      `The ${noun} CPU query gave ${count(impossible, noun)} far more CPUs than they have. It must give busy CPUs, not percent.`,
    );
  }
  const lacking = measurements.filter(({ memoryUsedMiB }) => memoryUsedMiB === null).length;
  if (lacking > 0) problems.push(`There is CPU but no memory for ${count(lacking, noun)}.`);
  return problems;
}

function mismatchesOf(query: string, match: Match | null, label: string): string[] {
  if (!match) return [];
  if (match.series === 0) return [`${query} gave no series.`];
  const list = (names: string[]) =>
    listNames(
      names.map((name) => printable(name, LONGEST_NAME)),
      5,
    );
  const problems: string[] = [];
  if (match.otherLabels) {
    const others = list(match.otherLabels) || 'no labels';
    problems.push(`${query} gave series without the label ${label}. They have ${others}.`);
  }
  if (match.strangers.length > 0)
    problems.push(`${query} names what this cluster lacks: ${list(match.strangers)}.`);
  return problems;
}
