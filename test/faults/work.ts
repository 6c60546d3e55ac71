import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { generateCloud } from '@/bench/load/cloud';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { range } from '@/lib/model/collections';
import { engineVm } from '../ovirt-engine';
import { askForDrain, carryOut, connectForDrain } from './plans';
import { eventually, heldJobs } from './support';

/*
 * The three kinds of work that a fault interrupts. Each calls `strike` at a random point while
 * `victim` is at it, and then waits for what was acknowledged to come about.
 */

export async function duringImport(round, victim, strike) {
  const { deployment, random } = round;
  const server = deployment.servers.includes(victim) ? victim : deployment.servers[0];
  // The second moves, adds and removes VMs.
  const [before, after] = [20, 28].map((hosts) => generateCloud(round.cluster, hosts));
  after.vms.splice(0, 20);
  const placementsOf = ({ vms }) =>
    Object.fromEntries(vms.map((vm) => [vm.name, vm.placement.host]));

  const { ms } = await (await prepareImport(round, server, before))();
  await round.placementsShown();
  const send = await prepareImport(round, server, after);
  const answer = send().catch(() => null);
  await sleep(random.next() * ms * 1.2);
  await strike();
  const wasAcknowledged = (await answer) !== null;

  await deployment.revive();
  const shown = await eventually('both servers to answer', () => round.placementsShown());
  const isImported = Object.keys(shown[0]).length === after.vms.length;
  round.notes.push(wasAcknowledged ? 'acknowledged' : `cut off, ${isImported ? '' : 'not '}stored`);
  assert(isImported || !wasAcknowledged, 'An acknowledged import is lost.');
  for (const each of shown) assert.deepEqual(each, placementsOf(isImported ? after : before));

  if (!isImported) await (await prepareImport(round, server, after))();
  round.truth = () => placementsOf(after);
}

/** Gets the preview, and gives the function that confirms it. */
async function prepareImport({ deployment, cluster }, server, snapshot) {
  const body = new FormData();
  body.set('cluster', cluster);
  body.set('files', new File([writeSnapshot(snapshot)], 'cloud.json'));
  async function post() {
    const began = performance.now();
    const response = await deployment.fetch(server, '/api/imports', { method: 'POST', body });
    const reply = await response.json();
    assert.equal(response.status, 200, reply.message);
    return { ...reply, ms: performance.now() - began };
  }
  body.set('fingerprint', (await post()).fingerprint);
  return post;
}

/** About as long as a sync takes, and as a job that sends a command. */
const JOB_MS = { 'sync-cluster': 500, 'advance-operation': 700, 'solve-plan': 500 };

/** Strikes if the victim takes a job of `queue` before the work is done, and tells whether it did. */
async function strikeInJob(round, { victim, strike, queue, isDone }) {
  const held = async () =>
    (await heldJobs()).find(({ name, pid }) => name === queue && (!victim || pid === victim.pid));
  await eventually('the work to end', async () => (await held()) || isDone(), 40);
  if (!(await held())) return false;
  await sleep(round.random.next() * JOB_MS[queue]);
  const job = await held();
  if (!job) return false;

  const [operation] = await round.operations({ id: job.data.operationId ?? '' });
  round.notes.push(`in ${queue}${operation ? `, ${operation.state}` : ''}`);
  await strike(job);
  return true;
}

/** Any process may take a job, so the work is repeated until the victim is caught at it. */
const MOST_TRIES = 60;

export async function duringSync(round, victim, strike) {
  await connectForDrain(round);
  for (const number of range(0, MOST_TRIES)) {
    round.cloud.engine.vms.push(engineVm(`new-${number}`, { on: 'h2', vcpus: 1, gib: 0.25 }));
    // Each process polls at its own phase, which a steady pace would always favour alike.
    await sleep(round.random.between(0, 400));
    const askedAt = await round.askForSync();
    const isDone = async () => (await round.connection()).syncedAt >= askedAt;
    const wasStruck = await strikeInJob(round, { victim, strike, queue: 'sync-cluster', isDone });
    // A worker that was paused past a request's time-out rightly fails its sync, if none has taken over.
    if (wasStruck && (await round.connection()).error?.includes('did not answer in time')) {
      round.notes.push('timed out, and asked again');
      await round.askForSync();
    }
    await round.syncedSince(askedAt);
    if (wasStruck) return;
  }
  assert.fail('The fault never landed in a sync.');
}

export async function duringPlan(round, victim, strike, excuse = undefined) {
  await connectForDrain(round);
  const isInSearch = round.random.next() < 0.25;
  let wasStruck = false;
  let plan = await askForDrain(round);

  for (let tries = 0; isInSearch && !wasStruck && tries < MOST_TRIES; tries++) {
    const isDone = async () => (await plan.row()).solvedAt;
    wasStruck = await strikeInJob(round, { victim, strike, queue: 'solve-plan', isDone });
    if (!wasStruck) plan = await askForDrain(round);
  }

  const strikeInStep = async () => {
    // Migrations go on, and are looked at, until the fault has landed.
    round.cloud.misbehave = (_request, answer) => {
      const last = round.cloud.engine.tasks[plan.steps - 1];
      if (last && !wasStruck) last.endsAt = performance.now() + 1000;
      return answer();
    };
    const isDone = async () => (await plan.row()).run !== 'running';
    while (!wasStruck && !(await isDone()))
      wasStruck = await strikeInJob(round, { victim, strike, queue: 'advance-operation', isDone });
  };
  await carryOut(round, plan, strikeInStep, excuse);
  assert(wasStruck, 'The fault never landed in a plan.');
}
