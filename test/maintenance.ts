import { expect } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { advanceMaintenance } from '@/lib/services/maintenance/advance';
import {
  amendRun,
  cancelRun,
  createRun,
  handOverAgain,
  includeHost,
  markDone,
  pauseRun,
  skipHost,
  startRun,
} from '@/lib/services/maintenance/control';
import { viewRun } from '@/lib/services/maintenance/view';
import { end } from './plans';
import { ADMIN, operationsIn, step } from './services';

/** A planned run of a stored cluster, with what a person and the jobs can do to it. */
export async function plannedRun(name, request, { work = endOperations } = {}) {
  const id = await createRun(ADMIN, name, { reason: 'Patch', failureReserve: false, ...request });
  const view = () => viewRun(ADMIN, name, id);

  /** Does what the jobs would until the run waits for a person or a time. */
  async function proceed() {
    do await advanceMaintenance(id);
    while (await work(name));
    return view();
  }

  const act =
    (action) =>
    async (...rest) => {
      await action(ADMIN, name, id, ...rest);
      return proceed();
    };
  const run = {
    id,
    view,
    proceed,
    start: act(startRun),
    pause: act(pauseRun),
    cancel: act(cancelRun),
    amend: act(amendRun),
    skip: act(skipHost),
    include: act(includeHost),
    done: act(markDone),
    again: act(handOverAgain),
  };

  /** Marks each host as done once `inspect` has seen it handed over, and gives the run as it then stands. */
  run.finish = async (inspect = () => {}) => {
    let seen = await proceed();
    for (let [host] = hostsIn(seen, 'handed-over'); host; [host] = hostsIn(seen, 'handed-over')) {
      await inspect(host);
      seen = await run.done(host);
    }
    return seen;
  };
  expect((await proceed()).isPlanning).toBe(false);
  return run;
}

export function hostsIn({ turns }, phase) {
  return turns.filter((turn) => turn.phase === phase).map(({ host }) => host);
}

/** Has the simulated cloud end what is under way, as it was going to. Tells whether anything was. */
export async function endOperations(name) {
  const unfinished = await operationsIn(name, { finishedAt: null });
  for (const { id } of unfinished) {
    if ((await step(id)).finishedAt) continue;
    const task = await runtime().db.simulatedTask.findUnique({ where: { operationId: id } });
    if (task) await end({ id }, task.outcome);
  }
  return unfinished.length > 0;
}
