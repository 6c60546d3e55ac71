import { z } from 'zod';
import { pick } from '@/lib/model/collections';
import { notFound } from '@/lib/model/errors';
import { type Outline, outlineSchema } from '@/lib/planner/rolling/outline';
import { type RunTerms, runTermsSchema } from '@/lib/planner/rolling/request';
import { isAway, type Phase, type Turn, turnSchema } from '@/lib/planner/rolling/turn';
import type { Transaction } from '@/lib/platform/database/client';
import type { Prisma, MaintenanceRun as RunRow } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { asJson } from '../plans/stored';
import { actionSchema } from '../plans/stored-schemas';
import { parseStored, parseStoredOrNull } from '../store/stored-json';

const progressSchema = z.object({
  turns: z.array(turnSchema).default([]),
  /** Those of the current wave that are yet to be sent, in order. */
  steps: z.array(actionSchema).default([]),
  waveSeconds: z.number().default(0),
  /** How often it has planned since a host was last handed over. */
  tries: z.int().default(0),
  /** It gives the cloud until then to finish what someone else has begun. */
  restsUntil: z.iso.datetime().optional(),
  /** Why it last paused by itself. It needs someone for as long as that is its note. */
  trouble: z.string().optional(),
  /** When the read that it waits for was asked for. */
  readAskedAt: z.iso.datetime().optional(),
  /** When a person last started it or changed its terms. Earlier failures do not count. */
  retriedAt: z.iso.datetime().optional(),
});
type Progress = z.output<typeof progressSchema>;

export interface StoredRun extends Omit<RunRow, 'terms' | 'outline' | 'progress'>, Progress {
  terms: RunTerms;
  outline: Outline | null;
}

/** The runs that have begun and may still act on a host. A cluster has at most one. */
export const ACTIVE = {
  state: { not: 'ready' },
  endedAt: null,
} satisfies Prisma.MaintenanceRunWhereInput;

/** Newest first. */
export async function findRuns(
  tx: Transaction,
  where: Prisma.MaintenanceRunWhereInput,
  take?: number,
): Promise<StoredRun[]> {
  const rows = await tx.maintenanceRun.findMany({ where, take, orderBy: { createdAt: 'desc' } });
  return rows.map(({ progress, ...row }) => ({
    ...row,
    ...parseStored(progressSchema, progress, `progress of run ${row.id}`),
    terms: parseStored(runTermsSchema, row.terms, `terms of run ${row.id}`),
    outline: parseStoredOrNull(outlineSchema, row.outline, `outline of run ${row.id}`),
  }));
}

export async function readRun(tx: Transaction, clusterId: string, id: string): Promise<StoredRun> {
  const [run] = await findRuns(tx, { clusterId, id });
  if (!run) throw notFound('That maintenance run');
  return run;
}

export async function findActiveRun(
  tx: Transaction,
  clusterId: string,
): Promise<StoredRun | undefined> {
  return (await findRuns(tx, { clusterId, ...ACTIVE }))[0];
}

/** The run that keeps a host out of service, if one does. */
export async function findRunKeeping(
  tx: Transaction,
  clusterId: string,
  host: string,
): Promise<StoredRun | undefined> {
  const run = await findActiveRun(tx, clusterId);
  const turn = run?.turns.find((each) => each.host === host);
  return turn && (turn.phase === 'emptying' || isAway(turn)) ? run : undefined;
}

/** Call it under the cluster's lock. Any change but a request for a read outdates the last read. */
export async function saveRun(
  tx: Transaction,
  run: StoredRun,
  changes: Partial<StoredRun>,
): Promise<void> {
  const changed = { ...run, readAfter: null, ...changes };
  await tx.maintenanceRun.updateMany({
    where: { id: run.id },
    data: {
      ...pick(changed, [
        'state',
        'note',
        'isOutlineDue',
        'readAfter',
        'runBy',
        'startedAt',
        'endedAt',
        'sealedWebhook',
      ]),
      ...(changes.terms && { terms: changes.terms }),
      ...(changes.outline && { outline: changes.outline }),
      progress: asJson(pick(changed, progressSchema.keyof().options)),
      version: { increment: 1 },
    },
  });
}

export function withTurns({ turns }: StoredRun, changed: Turn[]): Turn[] {
  const byHost = new Map([...turns, ...changed].map((turn) => [turn.host, turn]));
  return [...byHost.values()];
}

export function turnsIn({ turns }: StoredRun, phase: Phase): Turn[] {
  return turns.filter((turn) => turn.phase === phase);
}

/** The hosts whose turn has not begun. */
export function waitingHosts({ terms, turns }: StoredRun): string[] {
  const begun = new Set(turns.map(({ host }) => host));
  return terms.hosts.filter((host) => !begun.has(host));
}

/** Queues a job for each run that may have something to do. */
export async function wakeRuns(tx: Transaction, clusterId?: string): Promise<void> {
  const where = { clusterId, OR: [ACTIVE, { isOutlineDue: true }] };
  for (const { id } of await tx.maintenanceRun.findMany({ where, select: { id: true } }))
    await runtime().jobs.enqueue(tx, 'advance-maintenance', { runId: id });
}
