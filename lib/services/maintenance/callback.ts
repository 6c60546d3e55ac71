import { z } from 'zod';
import { HeadroomError, parseInput } from '@/lib/model/errors';
import { textSchema } from '@/lib/model/fields';
import type { Actor } from '@/lib/model/user';
import type { Turn } from '@/lib/planner/rolling/turn';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { markingDone } from './control';
import { hashOf, tokenExpiry } from './hand-over';
import { pausing } from './pass';
import { ACTIVE, findRuns, readRun, type StoredRun, saveRun, wakeRuns, withTurns } from './stored';

const RECEIVER: Actor = { ...SYSTEM, email: 'the webhook receiver' };

const reportSchema = z.strictObject({ error: textSchema.min(1).optional() });

/** A receiver's word that its work on a host has ended. With an `error` the run pauses. A token works once. */
export async function reportBack(token: string, readReport: () => Promise<unknown>): Promise<void> {
  const turnFor = (run: StoredRun | undefined) =>
    run?.turns.find((turn) => turn.tokenHash === hashOf(token) && tokenExpiry(turn) > new Date());
  const refusal = new HeadroomError(
    'unauthenticated',
    'The token is unknown, has been used or has expired.',
  );
  const id = z.uuid().safeParse(token.split('.')[0]).data;
  const [seen] = id ? await findRuns(runtime().db, { id, ...ACTIVE }) : [];
  // Before the body is read, and before a stranger can make us take the cluster's lock.
  if (!seen || !turnFor(seen)) throw refusal;
  const { error } = parseInput(reportSchema, await readReport());

  await changeCluster(RECEIVER, 'operate', { id: seen.clusterId }, async (change) => {
    const { tx, row } = change;
    const run = await readRun(tx, row.id, seen.id);
    const turn = turnFor(run);
    if (!turn) throw refusal;
    const changes = error
      ? await failing(change, run, turn, error)
      : await markingDone(change, run, turn, RECEIVER.email);
    await saveRun(tx, run, changes);
    await wakeRuns(tx, row.id);
  });
}

async function failing(
  change: ClusterChange,
  run: StoredRun,
  turn: Turn,
  error: string,
): Promise<Partial<StoredRun>> {
  const note = `The work on ${turn.host} failed: ${error}`;
  const turns = withTurns(run, [{ ...turn, tokenHash: undefined, dueAt: undefined, note }]);
  return { turns, ...(await pausing(change, run, note)) };
}
