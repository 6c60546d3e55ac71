import assert from 'node:assert/strict';
import { createRun, handOverAgain, startRun } from '@/lib/services/maintenance/control';
import { viewRun } from '@/lib/services/maintenance/view';
import { confirmHostOff } from '@/lib/services/operations/fence';
import { listHosts } from '@/lib/services/queries/hosts';
import { answerResize, resizeVm } from '@/lib/services/vms/resize';
import { startLocalServer } from '../local-server';
import {
  askForPlan,
  carryOut,
  connectForDrain,
  NEVER_ARRIVED,
  skipWaitForLostCommands,
} from './plans';
import { strikeSomeJob } from './process-faults';
import { eventually, OPERATOR } from './support';

const ON_LAB = { a: 'cmp-01', b: 'cmp-01', c: 'cmp-02' };

async function strikePlan(round, goal) {
  const plan = { ...(await askForPlan(round, goal)), host: 'cmp-01' };
  const isDone = async () => (await plan.row()).run !== 'running';
  await carryOut(
    round,
    plan,
    async () => assert(await strikeSomeJob(round, 3, isDone), 'The fault never landed.'),
    /next sync shows/,
  );
}

export async function drainOnLab(round) {
  await round.connectToLab(ON_LAB);
  await strikePlan(round, { kind: 'drain', hosts: ['cmp-01'] });
}

export async function evacuateOnLab(round) {
  await round.connectToLab(ON_LAB);
  await round.lab.setService('cmp-01', { forced_down: true });
  await round.syncedSince(await round.askForSync());
  await confirmHostOff(OPERATOR, round.cluster, 'cmp-01', 'person');
  const rebuild = (await round.lab.runningOn('cmp-01')).map(({ id }) => id);
  await strikePlan(round, { kind: 'evacuate', host: 'cmp-01', rebuild });
  assert.deepEqual(
    (await round.lab.servers()).map(({ status }) => status),
    Array(3).fill('ACTIVE'),
  );
}

export async function resizeOnLab(round) {
  const { cluster, random } = round;
  await round.connectToLab({ a: 'cmp-01' });
  const [{ id: vmId }] = await round.lab.servers();
  const answer = random.pick(['confirm', 'revert']);
  const steps = [
    () => resizeVm(OPERATOR, cluster, vmId, { flavor: 'gp.medium' }),
    () => answerResize(OPERATOR, cluster, vmId, answer),
  ];
  const struck = random.pick(steps);
  round.notes.push(struck === steps[0] ? `resize, then ${answer}` : answer);

  for (const send of steps) {
    const ended = (id) => round.operations({ id, finishedAt: { not: null } });
    const endOf = (id) =>
      eventually('the operation to end', () =>
        skipWaitForLostCommands(round).then(async () => (await ended(id))[0]),
      );
    const id = await send();
    if (send === struck)
      assert(
        await strikeSomeJob(round, 0, async () => (await ended(id)).length > 0),
        'The fault never landed.',
      );
    const { error } = await endOf(id);
    assert.equal(error === NEVER_ARRIVED ? (await endOf(await send())).error : error, null);
  }
  const [{ status, flavor }] = await round.lab.servers();
  assert.deepEqual(
    [status, flavor.original_name],
    ['ACTIVE', answer === 'confirm' ? 'gp.medium' : 'gp.small'],
  );
}

export async function maintainOnOvirt(round) {
  await connectForDrain(round);
  await maintain(round, round.cloud, { hosts: ['h1', 'h3'] });
}

export async function maintainOnLab(round) {
  await round.connectToLab(ON_LAB);
  const stopVmIds = (await round.lab.runningOn('cmp-02')).map(({ id }) => id);
  await maintain(round, round.lab, {
    hosts: ['cmp-01', 'cmp-02'],
    maxHostsOut: round.random.between(1, 2),
    stopVmIds,
  });
  assert.deepEqual(
    (await round.lab.servers()).map(({ status }) => status),
    Array(3).fill('ACTIVE'),
  );
}

/** Each host is handed over at most once, with nothing running on it, and all end in service. */
async function maintain(round, cloud, request) {
  const { cluster } = round;
  const handedOver = [];
  const receiver = await startLocalServer(async ({ body: { host, callback } }) => {
    handedOver.push([host, (await cloud.runningOn(host)).length]);
    callBack(round, callback);
    return { status: 202 };
  });
  try {
    const webhook = { url: receiver.url, secret: 'sixteen characters or more' };
    const id = await createRun(OPERATOR, cluster, {
      reason: 'Patch',
      failureReserve: false,
      seconds: 1,
      webhook,
      ...request,
    });
    const view = () => viewRun(OPERATOR, cluster, id);
    await eventually('the run to begin', () => startRun(OPERATOR, cluster, id).then(() => true));
    assert(
      await strikeSomeJob(round, 12, async () => (await view()).endedAt !== null),
      'The fault never landed.',
    );
    const ended = await eventually('the run to end', async () => {
      await skipWaitForLostCommands(round);
      const run = await view();
      await helpAlong(round, run, handedOver);
      return run.endedAt && run;
    });
    assert(ended.isWhole, ended.answer);
  } finally {
    await receiver.close();
  }
  assert.equal(
    new Set(handedOver.map(([host]) => host)).size,
    handedOver.length,
    'A host was handed over twice.',
  );
  assert.deepEqual(
    handedOver.filter(([, running]) => running > 0),
    [],
  );
  await round.syncedSince(await round.askForSync());
  const statuses = (await listHosts(OPERATOR, cluster)).map(({ spec }) => spec.status);
  assert.deepEqual([...new Set(statuses)], ['enabled']);
}

/** To any server that is up, as behind a load balancer. */
function callBack({ deployment }, { url, token }) {
  const options = { method: 'POST', headers: { authorization: `Bearer ${token}` } };
  const post = (server) =>
    fetch(server.url + new URL(url).pathname, {
      ...options,
      signal: AbortSignal.timeout(5000),
    }).then(
      ({ status }) => status < 500,
      () => false,
    );
  eventually(
    'the callback',
    async () => (await post(deployment.servers[0])) || post(deployment.servers[1]),
  ).catch(() => {});
}

/** Long enough for a sender that was only frozen to have woken. */
const WEBHOOK_LOST_MS = 40_000;

/** What a person would do: for a webhook that never arrived, and for a run that has paused for a fault's sake. */
async function helpAlong(round, { id, state, note, turns }, handedOver) {
  for (const { host, phase, since } of turns) {
    const isLost = phase === 'handed-over' && !handedOver.some(([each]) => each === host);
    if (!isLost || Date.now() - since.getTime() < WEBHOOK_LOST_MS) continue;
    round.notes.push('handed over again');
    await handOverAgain(OPERATOR, round.cluster, id, host);
  }
  if (state !== 'paused') return;
  round.notes.push(`resumed after: ${note}`);
  await startRun(OPERATOR, round.cluster, id);
}
