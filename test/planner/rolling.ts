import { expect } from 'vitest';
import { rollingGoalSchema } from '@/lib/planner/rolling/plan';
import { planRolling } from '@/lib/planner/rolling/planner';
import { rehearse } from '@/lib/planner/run/rehearse';
import { applyStep } from '@/lib/planner/run/steps';
import { STILL_CLOCK } from './planning';

/** Plans a run over all hosts unless told otherwise, and checks it by carrying it out. */
export function checkedRolling(state, asked = {}, options = {}) {
  const hosts = state.hosts.map(({ name }) => name);
  const goal = rollingGoalSchema.parse({ hosts, failureReserve: false, ...asked });
  const before = new Map(state.vms);
  const plan = planRolling(state, goal, { ...STILL_CLOCK, ...options });
  expect(new Map(state.vms), 'the state is left as it was').toEqual(before);

  const after = state.copy();
  for (const wave of plan.waves) {
    expect(wave.hosts.length).toBeLessThanOrEqual(goal.maxHostsOut);
    for (const step of wave.steps) {
      expect(wave.hosts).not.toContain(step.to.host);
      const to = rehearse(after, step, { cloudChoosesCells: false, today: '2027-01-01' });
      expect(to).toHaveProperty('host', step.to.host);
      applyStep(after, { ...step, to });
    }
    const left = wave.hosts.flatMap((name) => [...after.host(name).holdings.keys()]);
    expect(goal.stopVmIds).toEqual(expect.arrayContaining(left));
  }
  const named = [
    ...plan.waves.flatMap((wave) => wave.hosts),
    ...plan.leftOut.map((each) => each.host),
  ];
  expect(named.sort()).toEqual(goal.hosts.toSorted());
  return plan;
}
