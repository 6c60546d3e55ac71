import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_LIMITS } from '@/lib/drivers/http/http-client';
import { runtime } from '@/lib/platform/runtime';
import { startVms } from '@/lib/services/vms/start';
import { engineVm } from '../ovirt-engine';
import { isCommand } from './cloud';
import { askForDrain, askForPlan, begin, carryOut, connectForDrain, ending } from './plans';
import { eventually, OPERATOR } from './support';

const SERVER_ERROR = { status: 500, body: { reason: 'Internal Server Error' } };

/** A command gets no answer within the driver's time-out. The cloud may have acted on it. */
export async function cloudTimeout(round) {
  await connectForDrain(round);
  const { cloud, random } = round;
  const hasActed = random.next() < 0.5;
  round.notes.push(hasActed ? 'after acting' : 'without acting');
  const timedOut = new Promise((resolve) => {
    cloud.misbehave = async (request, answer) => {
      if (!isCommand(request)) return answer();
      cloud.misbehave = undefined;
      if (hasActed) answer();
      await sleep(DEFAULT_LIMITS.timeoutMs + 1000);
      resolve();
      return 'hang up';
    };
  });
  await carryOut(round, await askForDrain(round), () => timedOut);
}

/** First a command is answered with 500, whether or not it was carried out, and then everything is. */
export async function cloudErrors(round) {
  await connectForDrain(round);
  const { cloud, random } = round;
  const hasActed = random.next() < 0.5;
  round.notes.push(hasActed ? 'after acting' : 'without acting');
  let isDown = false;
  cloud.misbehave = (request, answer) => {
    if (!isDown && !isCommand(request)) return answer();
    if (!isDown && hasActed) answer();
    isDown = true;
    return SERVER_ERROR;
  };

  await carryOut(round, await askForDrain(round), async () => {
    await eventually('a command', () => isDown);
    const before = await round.placementsShown();
    await round.askForSync();
    await eventually('the sync to fail', async () => (await round.connection()).error);
    assert.deepEqual(await round.placementsShown(), before);
    cloud.misbehave = undefined;
  });
  await round.syncedSince(await round.askForSync());
}

/** A sync reads the VMs before or during a migration, and hears the answer only after its end. */
export async function syncOverMigration(round) {
  await connectForDrain(round);
  const { cloud, random } = round;
  const plan = await askForDrain(round);
  const [commandsBefore, movesBefore] = random.pick([
    [0, 1],
    [0, 2],
    [1, 1],
    [1, 2],
    [2, 2],
  ]);
  round.notes.push(`read after ${commandsBefore} commands, answered after ${movesBefore} moves`);
  let hasRead = false;
  let askedAt: Date;

  async function readTooEarly() {
    cloud.misbehave = async (request, answer) => {
      if (!request.url.pathname.endsWith('/vms')) return answer();
      cloud.misbehave = undefined;
      const reply = structuredClone(answer());
      hasRead = true;
      await eventually(
        'the migration',
        async () => (await round.operations({ state: 'succeeded' })).length >= movesBefore,
      );
      return reply;
    };
    askedAt = await round.askForSync();
    await eventually('the read', () => hasRead, 20);
  }

  if (commandsBefore === 0) await readTooEarly();
  else cloud.engine.migrationMs = 2000;
  await carryOut(round, plan, async () => {
    if (hasRead) return;
    await eventually('a command', () => cloud.commands().length >= commandsBefore, 20);
    await readTooEarly();
  });
  await round.syncedSince(askedAt);
}

/** One migration empties a host for `big`. A `rival` wants that host too, and both do not fit. */
export async function slotTaken(round) {
  const { random } = round;
  const spread = { a: { on: 'h1', gib: 24 }, b: { on: 'h2', gib: 24 }, c: { on: 'h3', gib: 24 } };
  await round.connect(['h1', 'h2', 'h3'], { ...spread, big: { gib: 48 }, rival: { gib: 44 } });
  const plan = await askForPlan(round, { kind: 'make-room', vmIds: ['vm-big'] });
  const steps = await begin(round, plan);
  assert.deepEqual(
    steps.map(({ kind }) => kind),
    ['migrate', 'start'],
  );

  const isInConsole = random.next() < 0.5;
  round.notes.push(isInConsole ? 'by another user' : 'in the cloud');
  await (isInConsole ? startRival(round) : sneakRivalIn(round, steps[1].to.host));
  const { run, runNote } = await ending(round, plan);
  await eventually('the syncs to end', async () => {
    const { wanted, syncId } = await round.connection();
    return !wanted && !syncId;
  });

  const { big, rival } = round.cloud.placements();
  round.notes.push(big ? 'the plan won' : 'the rival won');
  assert.equal([big, rival].filter(Boolean).length, 1, 'The slot must go to exactly one.');
  assert.equal(run, big ? 'done' : 'failed', runNote);
  // The console knows of its own users' starts, so the cloud must never have had to refuse.
  if (isInConsole) assert.equal(round.cloud.commands().length, 2);
}

/** Races the plan's next step. */
async function startRival(round) {
  const moved = { ...round.inCluster, state: 'succeeded' };
  await eventually('the migration', () => runtime().db.operation.count({ where: moved }), 20);
  await sleep(round.random.between(0, 200));
  await startVms(OPERATOR, round.cluster, ['vm-rival']);
}

async function sneakRivalIn({ cloud }, host) {
  const { engine } = cloud;
  await new Promise((resolve) => {
    cloud.misbehave = (_request, answer) => {
      const reply = answer();
      if (engine.tasks[0]?.status !== 'finished') return reply;
      cloud.misbehave = undefined;
      const rival = engine.vms.find(({ name }) => name === 'rival');
      resolve(Object.assign(rival, engineVm('rival', { on: host, gib: 44 })));
      return reply;
    };
  });
}
