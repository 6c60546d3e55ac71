import { z } from 'zod';
import { printable } from '@/lib/drivers/clean-text';
import { messageOf } from '@/lib/drivers/http/failures';
import { conflict, invalid, parseInput } from '@/lib/model/errors';
import { type PrometheusSettings, prometheusSettingsSchema, type Subject } from '@/lib/model/usage';
import type { Actor } from '@/lib/model/user';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { audit } from '../audit';
import { findClusterRow, readCluster, viewCluster } from '../store/read-cluster';
import { fetchIfDue } from './collect';
import { type Match, type Measured, measure, NOUNS } from './measure';
import { intervalMinutes } from './retention';
import { openSecret, sealSecret, settingsOf } from './stored-source';

const LONGEST_TOKEN = 8192;

const enteredSchema = prometheusSettingsSchema.extend({
  /** Left out to keep the stored one. */
  secret: z
    .string()
    .max(LONGEST_TOKEN)
    .regex(/^\P{Cc}+$/u, 'Control characters are not allowed.')
    .optional(),
  removeSecret: z.boolean().default(false),
});

export interface SourceView {
  settings: PrometheusSettings;
  hasSecret: boolean;
  intervalMinutes: number;
  fetchedAt: Date | null;
  error: string | null;
}

export async function viewUsageSource(actor: Actor, cluster: string): Promise<SourceView | null> {
  const { row, state } = await viewCluster(actor, cluster);
  const source = await runtime().db.usageSource.findUnique({ where: { clusterId: row.id } });
  if (!source) return null;
  return {
    settings: settingsOf(source),
    hasSecret: source.sealedSecret !== null,
    intervalMinutes: intervalMinutes(state),
    fetchedAt: source.fetchedAt,
    error: source.error,
  };
}

/** Runs the queries and says what they matched. Stores nothing. */
export async function testUsageSource(
  actor: Actor,
  cluster: string,
  input: unknown,
): Promise<MatchReport> {
  authorise(actor, 'configure');
  const { row, state } = await readCluster({ name: cluster });
  const { settings, secret } = await readEntered(row.id, input);
  const measured = await measure(state, settings, secret).catch((error) => {
    throw conflict(messageOf(error));
  });
  return describeMatches(measured, settings);
}

/** Saves, and fetches the first samples. */
export async function saveUsageSource(
  actor: Actor,
  cluster: string,
  input: unknown,
): Promise<void> {
  authorise(actor, 'configure');
  const { db } = runtime();
  const { id: clusterId } = await findClusterRow(db, { name: cluster });
  const { settings, secret } = await readEntered(clusterId, input);
  const data = { settings, sealedSecret: sealSecret(clusterId, secret), triedAt: null };
  const source = await db.$transaction(async (tx) => {
    const summary = `Set the source of usage to ${settings.url}`;
    await audit(tx, actor, { action: 'usage.source', summary, clusterName: cluster });
    return tx.usageSource.upsert({
      where: { clusterId },
      create: { clusterId, ...data },
      update: data,
    });
  });
  await fetchIfDue(source);
}

/** The history stays. */
export async function removeUsageSource(actor: Actor, cluster: string): Promise<void> {
  authorise(actor, 'configure');
  await runtime().db.$transaction(async (tx) => {
    const { id } = await findClusterRow(tx, { name: cluster });
    await tx.usageSource.deleteMany({ where: { clusterId: id } });
    const summary = 'Stopped fetching usage from Prometheus';
    await audit(tx, actor, { action: 'usage.source', summary, clusterName: cluster });
  });
}

/** A stored secret only ever goes to the address that it was entered for. */
async function readEntered(clusterId: string, input: unknown) {
  const { secret, removeSecret, ...settings } = parseInput(enteredSchema, input);
  if (settings.host.cpu === '' && settings.vm.cpu === '')
    throw invalid('Enter a CPU query for hosts, for VMs, or for both.', 'vm.cpu');
  if (secret || removeSecret) return { settings, secret: secret ?? null };

  const stored = await runtime().db.usageSource.findUnique({ where: { clusterId } });
  if (!stored?.sealedSecret) return { settings, secret: null };
  if (settingsOf(stored).url !== settings.url)
    throw invalid('The address has changed, so enter the token or password again.', 'secret');
  return { settings, secret: openSecret(stored) };
}

interface MatchReport {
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
  const { cpu, memory, impossible, unreported, measurements } = measured;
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
  if (unreported > 0) {
    problems.push(
      `Resident size leaves out the huge pages of ${count(unreported, noun)}. A guest needs the balloon driver to report its own memory.`,
    );
  }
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
