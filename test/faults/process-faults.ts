import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, heldJobs } from './support';
import { duringImport, duringPlan, duringSync } from './work';

/* A killed process stays down until the others have finished its jobs. */

export const killServer = (during) => (round) => {
  const victim = round.random.pick(round.deployment.servers);
  return during(round, victim, () => round.kill(victim));
};

export const killWorker = (during) => (round) => {
  const victim = round.deployment.worker;
  return during(round, victim, () => round.kill(victim));
};

export function restartDatabase(round) {
  const { deployment, random } = round;
  const during = random.pick([duringImport, duringSync, duringPlan]);
  const mode = random.pick(['immediate', 'fast']);
  round.notes.push(`${mode} stop`);
  return during(round, undefined, async () => {
    await deployment.haltDatabase(mode);
    await sleep(random.between(0, 3000));
    for (const member of deployment.members)
      if (!member.pid) throw new Error('A process ended with the database.');
    await deployment.revive();
  });
}

/** Long enough for what a woken worker had in hand to reach the cloud and the database. */
const AFTERMATH_MS = 2000;

/** It wakes, in the middle of its old job, once another process has taken that job over. */
export async function pauseWorker(round) {
  const { deployment, random } = round;
  const { worker } = deployment;
  await random.pick([duringSync, duringPlan, duringPlan])(round, worker, async () => {
    worker.signal('SIGSTOP');
    await eventually('its jobs to expire', async () =>
      (await heldJobs()).every(({ pid }) => pid !== worker.pid),
    );
    await sleep(random.between(2000, 12_000));
    worker.signal('SIGCONT');
    await sleep(AFTERMATH_MS);
  });
}
