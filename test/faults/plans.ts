import assert from 'node:assert/strict';
import { FAIR_WAIT_MS } from '@/lib/drivers/patience';
import { runtime } from '@/lib/platform/runtime';
import { createPlan } from '@/lib/services/plans/create';
import { runAll } from '@/lib/services/plans/run';
import { eventually, OPERATOR } from './support';

export const NEVER_ARRIVED = 'The command never reached the cloud.';

export function connectForDrain(round) {
  return round.connect(['h1', 'h2', 'h3'], {
    a: { on: 'h1', gib: 8 },
    b: { on: 'h1', gib: 16 },
    c: { on: 'h2', gib: 8 },
  });
}

export async function askForPlan(round, goal) {
  const id = await createPlan(OPERATOR, round.cluster, { goal, seconds: 1 });
  return { id, row: () => runtime().db.plan.findUniqueOrThrow({ where: { id } }) };
}

export async function askForDrain(round) {
  return { ...(await askForPlan(round, { kind: 'drain', hosts: ['h1'] })), host: 'h1', steps: 2 };
}

export async function begin(round, plan) {
  const { result, error } = await eventually('the search', async () => {
    const row = await plan.row();
    return row.solvedAt && row;
  });
  assert.equal(error, null);
  await eventually('the run to begin', () =>
    runAll(OPERATOR, round.cluster, plan.id).then(() => true),
  );
  return result.steps;
}

export function ending(round, plan) {
  return eventually('the plan to end', async () => {
    await skipWaitForLostCommands(round);
    const row = await plan.row();
    const unfinished = await round.operations({ finishedAt: null });
    return row.run !== 'running' && unfinished.length === 0 && row;
  });
}

/**
 * Runs a drain to its end. It may stop only for a command that never arrived, which is never sent
 * again unasked, or for `excuse`. The test then presses Resume.
 */
export async function carryOut(round, plan, meanwhile, excuse = undefined) {
  await begin(round, plan);
  await meanwhile();
  let { run, runNote } = await ending(round, plan);
  if (run === 'failed') {
    const errors = (await round.operations({ state: 'failed' })).map(({ error }) => error);
    for (const error of errors.length > 0 ? errors : [runNote])
      assert(error === NEVER_ARRIVED || excuse?.test(error), error);
    round.notes.push('stopped, and resumed');
    await runAll(OPERATOR, round.cluster, plan.id);
    ({ run, runNote } = await ending(round, plan));
  }
  assert.equal(run, 'done', runNote);
  assert(!Object.values(await round.truth()).includes(plan.host), 'The host is not empty.');
}

/** After this many looks at a command that is still "sending", its sender is not coming back. */
const LOOKS = 4;

/** The one wait that is not sat out: three minutes, before a command without a trace counts as lost. */
export async function skipWaitForLostCommands(round) {
  await runtime().db.operation.updateMany({
    where: { ...round.inCluster, state: 'sending', vmId: { not: null }, attempt: { gte: LOOKS } },
    data: { sentAt: new Date(Date.now() - FAIR_WAIT_MS) },
  });
}
