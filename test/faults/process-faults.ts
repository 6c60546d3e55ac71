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
  const during = round.random.pick([duringImport, duringSync, duringPlan]);
  return during(round, undefined, databaseRestart(round));
}

function databaseRestart({ deployment, random, notes }) {
  const mode = random.pick(['immediate', 'fast']);
  notes.push(`${mode} stop`);
  return async () => {
    await deployment.haltDatabase(mode);
    await sleep(random.between(0, 3000));
    for (const member of deployment.members)
      if (!member.pid) throw new Error('A process ended with the database.');
    await deployment.revive();
  };
}

/** Long enough for what a woken worker had in hand to reach the cloud and the database. */
const AFTERMATH_MS = 2000;

/** It wakes, in the middle of its old job, once another process has taken that job over. */
export function pauseWorker(round) {
  const { worker } = round.deployment;
  const during = round.random.pick([duringSync, duringPlan, duringPlan]);
  // Paused in a read before its command, it wakes to a time-out and rightly fails the step unsent.
  return during(round, worker, () => freeze(round, worker), /did not answer in time/);
}

async function freeze({ random }, member) {
  member.signal('SIGSTOP');
  await eventually('its jobs to expire', async () =>
    (await heldJobs()).every(({ pid }) => pid !== member.pid),
  );
  await sleep(random.between(2000, 12_000));
  member.signal('SIGCONT');
  await sleep(AFTERMATH_MS);
}

const ACTING_QUEUES = ['advance-operation', 'advance-plans', 'advance-maintenance'];

/**
 * Lets up to `most` jobs that act on the cloud go by, and then kills or freezes whoever holds the
 * next, or restarts the database under it. Tells whether it struck before the work was done.
 */
export async function strikeSomeJob(round, most, isDone) {
  const { deployment, random } = round;
  const [spared, delayMs, how] = [
    random.between(0, most),
    random.between(0, 300),
    random.pick(['kill', 'kill', 'freeze', 'database']),
  ];
  const seen = new Set();
  const job = await eventually(
    'a job',
    async () => {
      const held = (await heldJobs()).filter(({ name }) => ACTING_QUEUES.includes(name));
      for (const { id } of held) seen.add(id);
      return (seen.size > spared && held.at(-1)) || (await isDone());
    },
    20,
  );
  if (job === true) return false;

  await sleep(delayMs);
  round.notes.push(`${how} in ${job.name}`);
  const holder = deployment.members.find(({ pid }) => pid === job.pid);
  if (how === 'database') await databaseRestart(round)();
  else await (how === 'kill' ? round.kill(holder) : freeze(round, holder));
  return true;
}
