import { describe, expect, test } from 'vitest';
import { lookOf } from '@/components/plans/RunBadge';
import { showPlan } from '@/lib/api/replies/plans';
import { roomByFlavor, scoreOf } from '@/lib/capacity/score';
import { range, sum } from '@/lib/model/collections';
import { isHeadroomError } from '@/lib/model/errors';
import { seededRandom } from '@/lib/model/random';
import { planRequestSchema } from '@/lib/planner/review/request';
import { planAndReview } from '@/lib/planner/review/reviewed-plan';
import { hostsOf } from '@/lib/planner/run/steps';
import { runtime } from '@/lib/platform/runtime';
import { cluster, flavor, host, pinned, pinnedHost, start, vm } from '@/test/builders';
import { fragmented, NEVER_DONE } from '@/test/fragmented';
import { alterVm, arrive, auditOf, removeVm, runOut } from '@/test/plans';
import {
  ADMIN,
  operationsIn,
  reloaded,
  stateOf,
  store,
  useRuntime,
  vmOperationsIn,
} from '@/test/services';
import { changeCluster } from '../store/cluster-change';
import { readCluster } from '../store/read-cluster';
import { runAll } from './run';
import { toColumns } from './stored';
import { viewPlan } from './view';

/* The cluster changes at random under a plan. What the plan then says must equal a fresh count. */

useRuntime();

const ROUNDS = Number(process.env.HEADROOM_TEST_SEEDS ?? 1);
const WIDE = pinned(16, 32);
const SMALL = [pinned(2, 4), pinned(4, 8), flavor(2, 8), flavor(4, 16)];

/** Hosts of three models in two zones, with pinned, floating, zoned and grouped VMs. */
function mixed(random) {
  const models = [
    (name) => pinnedHost(name, { nodes: 2, cpus: 16, idleWatts: 300 }),
    (name) =>
      host(name, { nodes: 2, cpus: 24, dedicatedSet: '0-15,24-39', sharedSet: '16-23,40-47' }),
    (name) => host(name, { cpus: 16, gib: 96, idleWatts: 90 }),
  ];
  const hosts = range(1, 7).map((number) => models[number % 3](`h${number}`));
  const zone = (name, members) => ({ name, hosts: members, metadata: { availability_zone: name } });
  const state = cluster(hosts, {
    settings: NEVER_DONE,
    flavors: [...SMALL, WIDE],
    aggregates: [zone('east', ['h1', 'h2', 'h3', 'h4']), zone('west', ['h5', 'h6'])],
    groups: [{ name: 'apart', policy: 'anti-affinity' }],
    vms: [vm('big', WIDE)],
  });
  for (const { name: on, cells, dedicatedSet } of hosts) {
    for (const { id } of dedicatedSet ? cells : [])
      start(state, random.pick(SMALL.slice(0, 2)), { on, cells: [id] });
    for (const _ of range(0, random.between(1, 3))) {
      const options = random.pick([{}, {}, { zone: 'east' }, { group: 'apart' }]);
      start(state, random.pick(SMALL), { on, ...options });
    }
  }
  return state;
}

/** Uneven, so that there is something to balance. */
function uniform() {
  const state = fragmented(6);
  for (const id of [...state.host('h6').holdings.keys()].filter((_, at) => at % 2 === 1))
    state.remove(id);
  return state;
}

const GOALS = [
  { kind: 'make-room', vmIds: ['big'] },
  { kind: 'drain', hosts: ['h1'] },
  { kind: 'defragment', flavor: WIDE.name, maxMigrations: 5 },
  { kind: 'consolidate', maxMigrations: 7 },
  { kind: 'balance', maxMigrations: 5, measure: 'vm-count' },
];

/** In this thread and on a clock that counts its own readings, so that a seed repeats. */
async function storePlan(name, goal) {
  const { row, state } = await readCluster({ name });
  let ticks = 0;
  const request = planRequestSchema.parse({ goal, seconds: 2 });
  const plan = await planAndReview(state.toSnapshot(), request, { now: () => ticks++ });
  const data = { ...toColumns(plan), clusterId: row.id, requestedBy: ADMIN.email };
  return viewPlan(ADMIN, name, (await runtime().db.plan.create({ data })).id);
}

const idleOn = (target) =>
  [...target.holdings.values()].map((held) => held.vm).filter((each) => !each.claim);

/** Each tells whether it could happen on that host. */
const CHANGES = {
  async 'a VM arrives'(name, target, random) {
    const options = { id: `late-${random.next()}`, on: target.name };
    return (await arrive(name, random.pick(SMALL), options)) !== null;
  },
  async 'a VM leaves'(name, target, random) {
    const idle = idleOn(target);
    if (idle.length > 0) await removeVm(name, random.pick(idle).id);
    return idle.length > 0;
  },
  async 'a VM stops'(name, target, random) {
    const running = idleOn(target).filter(({ state }) => state === 'running');
    if (running.length > 0) await alterVm(name, random.pick(running).id, { state: 'stopped' });
    return running.length > 0;
  },
  async 'a host fails'(name, { spec }) {
    const fail = (change) => change.saveItems('hosts', [{ ...spec, status: 'down' }]);
    await changeCluster(ADMIN, 'configure', { name }, fail);
    return true;
  },
};
const REFUSAL = 'a step is refused';
const MOST_TRIES = 20;

/** Where it matters: on a host of the plan. Tells whether it found one for the change. */
async function disturb(name, plan, random, change = random.pick(Object.values(CHANGES))) {
  for (const _ of range(0, MOST_TRIES)) {
    const hostName = random.pick(hostsOf(random.pick(plan.result.steps)));
    if (await change(name, (await stateOf(name)).host(hostName), random)) return true;
  }
  return false;
}

const vmsOn = (state, name) =>
  [...state.vms.values()].filter((each) => each.placement?.host === name);

function startUntilFull(state) {
  let started = 0;
  while (start(state, WIDE, { id: `probe-${started}` })) started++;
  return started;
}

/** The goal's value and whether it is reached, counted without the planner's help. */
function countAfresh(state, { request: { goal }, result }) {
  switch (goal.kind) {
    case 'make-room': {
      const big = state.vms.get('big');
      const runs =
        big?.state === 'running' && state.host(big.placement.host).spec.status !== 'down';
      return { value: Number(runs), isReached: runs };
    }
    case 'drain': {
      const value = vmsOn(state, 'h1').length;
      return { value, isReached: value === 0 };
    }
    case 'defragment': {
      const value = state.trial(() => startUntilFull(state));
      return { value, isReached: value >= result.value };
    }
    case 'consolidate': {
      const value = state.hosts.filter(({ spec }) => spec.status === 'standby').length;
      return { value, isReached: value >= result.value };
    }
    case 'balance': {
      const counts = state.hosts.map(({ name }) => vmsOn(state, name).length);
      const enabled = counts.filter((_, at) => state.hosts[at].spec.status === 'enabled');
      const mean = (values) => sum(values, (each) => each) / values.length;
      const deviation = Math.sqrt(mean(enabled.map((each) => (each - mean(enabled)) ** 2)));
      const value = Math.round((1000 * deviation) / mean(counts)) / 10;
      return { value, isReached: value <= result.value };
    }
  }
}

async function expectTruth(name, ended) {
  const state = await reloaded(name);
  const { value, isReached } = countAfresh(state, ended);
  const { ending, effect, note } = showPlan(ended);
  expect(ending.value).toBe(value);
  expect(ending.outcome === 'reached').toBe(isReached);
  expect(lookOf(ended).label === 'Done').toBe(isReached);
  expect((await auditOf(name)).at(-1).summary).toContain(note);

  const rooms = roomByFlavor(state);
  expect(effect.after).toEqual(scoreOf(state, rooms));
  const claimed = new Map([
    ...[...ended.review.slots, ...ended.review.unchangedSlots].map((each) => [
      each.flavor,
      each.before,
    ]),
    ...effect.slots.map((each) => [each.flavor, each.after]),
  ]);
  expect(claimed).toEqual(new Map(rooms.map((room) => [room.flavor.name, room.slots])));

  const off = state.hosts.filter(({ spec }) => spec.status === 'standby');
  expect(effect.wattsSaved).toBe(sum(off, ({ spec }) => spec.idleWatts ?? 150));
  for (const { name: hostName, fate } of ending.hosts) {
    const left = vmsOn(state, hostName).map(({ id }) => id);
    const named = ending.vms.filter((each) => each.host === hostName).map(({ id }) => id);
    expect(named.sort()).toEqual(left.sort());
    expect(fate === 'not-empty').toBe(left.length > 0);
  }
}

const CASES = GOALS.flatMap((goal) =>
  [uniform, mixed].map((build) => ({ goal, kind: goal.kind, build, shape: build.name })),
);

/** Tells whether it began. One that is refused must say so, and have sent nothing. */
async function begin(name, plan) {
  const refusal = await runAll(ADMIN, name, plan.id).catch((error) => error);
  if (!refusal) return true;
  expect(isHeadroomError(refusal, 'conflict')).toBe(true);
  expect(lookOf(await viewPlan(ADMIN, name, plan.id)).label).toBe('Out of date');
  expect(await operationsIn(name)).toEqual([]);
  return false;
}

/** A cluster that is drawn at random may need no move, so it is drawn until it does. */
async function drawPlan(build, goal, random) {
  for (const _ of range(0, MOST_TRIES)) {
    const name = await store(build(random));
    const plan = await storePlan(name, goal);
    if (plan.result.steps.length > 0) return { name, plan };
  }
  throw new Error('No cluster was drawn that has a plan.');
}

describe.each(CASES)('$kind on a $shape cluster', ({ goal, build }) => {
  const EVENTS = [...Object.keys(CHANGES), REFUSAL];

  test.each(EVENTS)('foretells its ending, and tells it truly, when %s', async (event) => {
    for (const seed of range(0, ROUNDS)) {
      const random = seededRandom(1000 * seed + 10 * GOALS.indexOf(goal) + EVENTS.indexOf(event));
      const { name, plan } = await drawPlan(build, goal, random);
      const chosen = random.pick(range(0, plan.result.steps.length));
      let stepsEnded = 0;
      let warning = null;
      await runAll(ADMIN, name, plan.id);
      const ended = await runOut(plan, name, {
        pick: random.pick,
        async each() {
          if (event !== REFUSAL && stepsEnded === chosen)
            expect(await disturb(name, plan, random, CHANGES[event])).toBe(true);
          ({ warning } = await viewPlan(ADMIN, name, plan.id));
        },
        outcome: () => (stepsEnded++ === chosen && event === REFUSAL ? 'failed' : 'succeeded'),
      });
      expect(stepsEnded).toBeGreaterThan(chosen);
      // A migration that is under way fails with either of its hosts.
      const operations = (await vmOperationsIn(name)).sort((a, b) => a.finishedAt - b.finishedAt);
      const isLost = ({ error }) => event === 'a host fails' && /went down/.test(error);
      const refused = operations.filter((each) => each.state === 'failed' && !isLost(each));
      expect(refused.length > 0).toBe(event === REFUSAL);
      await expectTruth(name, ended);
      // The last warning was given with one step left to end, so it cannot know of its failure.
      const isSurprise =
        (event === REFUSAL && stepsEnded === chosen + 1) || isLost(operations.at(-1));
      if (!isSurprise) expect(ended.run, warning).toBe(warning === null ? 'done' : 'failed');
    }
  });

  test('tells its ending truly when all of these happen, also before the run', async () => {
    let measured = 0;
    for (let seed = 1; measured < 2 * ROUNDS; seed++) {
      const random = seededRandom(100 * seed + GOALS.indexOf(goal));
      const { name, plan } = await drawPlan(build, goal, random);
      if (random.next() < 0.5) await disturb(name, plan, random);
      if (!(await begin(name, plan))) continue;
      const ended = await runOut(plan, name, {
        pick: random.pick,
        outcome: () => (random.next() < 0.12 ? 'failed' : 'succeeded'),
        each: () => random.next() < 0.5 && disturb(name, plan, random),
      });
      await expectTruth(name, ended);
      measured++;
    }
  });
});
