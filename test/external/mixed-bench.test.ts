import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { judgeFailures } from '@/lib/capacity/failure/judge';
import { expandHostNames } from '@/lib/formats/host-names';
import { readSnapshot } from '@/lib/formats/snapshot/read';
import { makePlan } from '@/lib/planner/planner';
import { rollingGoalSchema } from '@/lib/planner/rolling/plan';
import { planRolling } from '@/lib/planner/rolling/planner';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { STILL_CLOCK } from '../planner/planning';

const BENCH = resolve(process.env.HEADROOM_SHARED_DIR ?? '../shared', 'mixed-bench');
const { checkPlan } = await import(join(BENCH, 'check.mjs'));
const ALL_TASKS = JSON.parse(readFileSync(join(BENCH, 'tasks.json'), 'utf8'));
const ROLLING_TASKS = ALL_TASKS.filter(({ args }) => args.includes('rolling'));
const TASKS = ALL_TASKS.filter((task) => !ROLLING_TASKS.includes(task));

function load(instance) {
  const packed = readFileSync(join(BENCH, 'instances', `${instance}.json.gz`));
  return JSON.parse(gunzipSync(packed).toString());
}

function goalOf(option, snapshot) {
  const kind = option('--goal');
  const maxMigrations = Number(option('--max-moves'));
  if (kind === 'drain') return { kind, hosts: expandHostNames(option('--hosts')) };
  if (kind === 'defragment') return { kind, maxMigrations, flavor: option('--flavor') };
  if (kind === 'consolidate') return { kind, maxMigrations, failureReserve: false };
  return { kind, vmIds: snapshot.vms.filter(({ placement }) => !placement).map(({ id }) => id) };
}

it.each(TASKS)(
  "$name passes the benchmark's checker, and is no worse than greedy",
  async (task) => {
    const { args, greedy, instance } = task;
    const option = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
    const snapshot = readSnapshot(load(instance));
    const goal = goalOf(option, snapshot);
    const plan = await makePlan(snapshot, goal, {
      ...STILL_CLOCK,
      workLimit: 400_000,
      cloudChoosesCells: args.includes('--cloud-chooses'),
      avoidHosts: [option('--avoid') ?? []].flat(),
    });
    const { value } = checkPlan(load(instance), plan, args);
    expect(value).toBe(plan.value);
    expect('maxMigrations' in goal ? value - greedy : greedy - value).toBeGreaterThanOrEqual(0);
  },
);

it.each(ROLLING_TASKS)(
  "$name passes the benchmark's checker, in no more waves than greedy",
  ({ args, greedy, instance }) => {
    const option = (name) => args[args.indexOf(name) + 1];
    const goal = rollingGoalSchema.parse({
      hosts: expandHostNames(option('--hosts')),
      maxHostsOut: Number(option('--max-hosts-out')),
      failureReserve: false,
    });
    const state = new ClusterState(readSnapshot(load(instance)));
    const plan = planRolling(state, goal, { ...STILL_CLOCK, workLimit: 400_000 });
    expect(checkPlan(load(instance), plan, args).waves).toBeLessThanOrEqual(greedy.waves);
  },
);

it('decides the failure of at least 99% of 1,000 mixed hosts', () => {
  const verdicts = [...judgeFailures(new ClusterState(readSnapshot(load('mix1000'))))];
  expect(verdicts.filter(({ outcome }) => outcome === 'undecided').length).toBeLessThanOrEqual(10);
});
