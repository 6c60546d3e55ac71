import { expect, test } from 'vitest';
import { hostMap } from '@/lib/capacity/host-map';
import { sum } from '@/lib/model/collections';
import { VM_STEPS } from '@/lib/model/steps';
import { cluster, flavor, host, pinned, start } from '@/test/builders';
import { checkedPlan } from '@/test/planner/planning';
import { checkedRolling } from '@/test/planner/rolling';
import { requestFor } from './request';
import { asResized } from './resize';
import { placeOn } from './schedule';
import { findViolations } from './violations';

const SIZES = [flavor(2, 2), pinned(2), pinned(4, 2, { 'hw:numa_nodes': '2' })];
const CHANGES = SIZES.flatMap((from) =>
  SIZES.filter((to) => to !== from).flatMap((to) =>
    ['a', 'b'].map((on) => [from.name, to.name, on]),
  ),
);

function resizing(from, to, on) {
  const hosts = [...'abc'].map((name) =>
    host(name, { nodes: 2, dedicatedSet: '0-5,8-13', sharedSet: '6-7,14-15' }),
  );
  const state = cluster(hosts, {
    flavors: SIZES,
    settings: { resizesOnSameHost: true },
    groups: [{ name: 'apart', policy: 'anti-affinity' }],
  });
  const vm = start(state, state.flavor(from), { id: 'v', on: 'a', group: 'apart' });
  start(state, pinned(2), { id: 'other', on: 'a' });
  const resized = asResized(vm, state.flavor(to));
  const placement = placeOn(state, requestFor(state, resized), state.host(on));
  state.put({ ...vm, claim: { ...placement, flavor: resized.flavor } });
  return state;
}

test.each(CHANGES)(
  'from %s to %s on %s, both sizes count and break no rule',
  async (from, to, on) => {
    const state = resizing(from, to, on);
    const vcpus = 2 + state.flavor(from).vcpus + state.flavor(to).vcpus;
    for (const _ of ['under way', 'awaiting confirmation']) {
      expect(sum(state.hosts, ({ used }) => used.vcpus)).toBe(vcpus);
      expect(findViolations(state, state.hosts)).toEqual([]);
      expect(
        state.hosts
          .flatMap((each) => hostMap(each).cells.flatMap(({ cores }) => cores.flat()))
          .filter(({ use }) => use === 'conflict'),
      ).toEqual([]);
      expect((await checkedPlan(state, { kind: 'drain', hosts: ['a'] })).leftVmIds).toContain('v');
      expect(checkedRolling(state, { hosts: ['a'] }).leftOut).toHaveLength(1);
      state.put(VM_STEPS.resize.outcome(state.vm('v'), state.platform));
    }
    state.remove('v');
    expect(sum(state.hosts, ({ used }) => used.vcpus)).toBe(2);
  },
);
