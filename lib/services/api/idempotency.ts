import { runtime } from '@/lib/platform/runtime';
import type { Caller } from './authenticate';

export const REMEMBERED_HOURS = 24;

/** For each user. One more is refused, since forgetting an old one could let it run twice. */
export const MOST_REMEMBERED = 20_000;

/** Longer than any transaction may take. A request with no answer by then died with its process. */
const LONGEST_REQUEST_MS = 10 * 60_000;

export interface Answer {
  status: number;
  body: string | null;
}

export type Attempt =
  | { outcome: 'ran' | 'replayed'; answer: Answer }
  | { outcome: 'other-request' | 'in-progress' | 'lost' | 'too-many' };

/**
 * Runs `work` at most once for a key, whichever processes are asked. The key is recorded first and
 * the answer afterwards, so a crash between the two leaves a request that is never run again.
 */
export async function runOnce(
  caller: Caller,
  { key, fingerprint }: { key: string; fingerprint: string },
  work: () => Promise<Answer>,
  toRemember = (answer: Answer) => answer,
): Promise<Attempt> {
  const { idempotentRequest: requests } = runtime().db;
  const where = { apiKeyId: caller.key.id, key };
  await forgetOld();
  const remembered = await requests.count({ where: { apiKey: { userId: caller.actor.id } } });
  if (remembered < MOST_REMEMBERED) {
    const data = { ...where, fingerprint };
    const { count } = await requests.createMany({ data, skipDuplicates: true });
    if (count === 1) {
      const answer = await work();
      await requests.updateMany({ where, data: toRemember(answer) });
      return { outcome: 'ran', answer };
    }
  }

  const first = await requests.findFirst({ where });
  if (!first) return { outcome: remembered < MOST_REMEMBERED ? 'in-progress' : 'too-many' };
  const { status, body, createdAt } = first;
  if (first.fingerprint !== fingerprint) return { outcome: 'other-request' };
  if (status !== null) return { outcome: 'replayed', answer: { status, body } };
  return {
    outcome: Date.now() - createdAt.getTime() > LONGEST_REQUEST_MS ? 'lost' : 'in-progress',
  };
}

/** Skips rows that another request is deleting, so that two cannot deadlock. */
async function forgetOld(): Promise<void> {
  const before = new Date(Date.now() - REMEMBERED_HOURS * 3_600_000);
  await runtime().db.$executeRaw`
    DELETE FROM "IdempotentRequest" WHERE ("apiKeyId", key) IN (
      SELECT "apiKeyId", key FROM "IdempotentRequest" WHERE "createdAt" < ${before}
      FOR UPDATE SKIP LOCKED)`;
}
