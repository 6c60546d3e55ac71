import { describe, expect, it } from 'vitest';
import { cluster, flavor, host, pinned, pinnedHost, start, vm } from '@/test/builders';
import { checkedPlan, movesOf } from '@/test/planner/planning';

const GOAL = { kind: 'make-room', vmIds: ['new'] } as const;

/** Room for 6 pinned CPUs takes one move: `small` from a to b. */
function oneMoveAway(small = {}, smallFlavor = pinned(3)) {
  const traits = ['COMPUTE_SECURITY_TPM_2_0', 'COMPUTE_SECURITY_TPM_TIS'];
  const state = cluster([pinnedHost('a', { traits }), pinnedHost('b', { traits })]);
  start(state, smallFlavor, { id: 'small', on: 'a' });
  start(state, pinned(2), { id: 'anchor-a', on: 'a', movable: false });
  start(state, pinned(5), { id: 'anchor-b', on: 'b', movable: false });
  state.put({ ...state.vm('small'), ...small });
  state.put(vm('new', pinned(6)));
  return state;
}

describe('a soft preference', () => {
  const groups = [{ name: 'web', policy: 'soft-anti-affinity' }];

  it('is kept by choosing a looser gap', async () => {
    const state = cluster(
      ['a', 'tight', 'loose'].map((name) => pinnedHost(name)),
      { groups },
    );
    start(state, pinned(2), { id: 'web1', on: 'a', group: 'web' });
    start(state, pinned(6), { id: 'web2', on: 'tight', group: 'web' });
    const plan = await checkedPlan(state, { kind: 'drain', hosts: ['a'] });
    expect(movesOf(plan)).toEqual(['web1: a > loose']);
  });

  it('is kept by moving a heavier VM', async () => {
    const state = cluster([pinnedHost('a'), pinnedHost('b')], { groups });
    start(state, pinned(3, 1), { id: 'web1', on: 'a', group: 'web' });
    start(state, pinned(3, 8), { id: 'other', on: 'a' });
    start(state, pinned(5), { id: 'web2', on: 'b', group: 'web', movable: false });
    state.put(vm('new', pinned(5)));
    const plan = await checkedPlan(state, { kind: 'make-room', vmIds: ['new'] });
    expect(movesOf(plan)).toEqual(['other: a > b']);
  });

  it.each(['b', 'c'])('is kept by exchanging destinations, with a member on %s', async (on) => {
    const state = cluster(
      ['a', 'b', 'c'].map((name) => pinnedHost(name)),
      { groups },
    );
    start(state, pinned(2), { on: 'a', group: 'web' });
    start(state, pinned(2), { on: 'a' });
    for (const name of ['b', 'c']) {
      start(state, pinned(6), { on: name, group: name === on ? 'web' : null });
    }
    const { steps } = await checkedPlan(state, { kind: 'drain', hosts: ['a'] });
    expect(steps.map(({ trades }) => trades)).toEqual([undefined, undefined]);
  });
});

describe('making room', () => {
  it('only starts a VM that fits already', async () => {
    const state = cluster([pinnedHost('a')], { vms: [vm('new', pinned(4))] });
    const plan = await checkedPlan(state, GOAL);
    expect(plan).toMatchObject({ verdict: 'optimal', value: 0, bound: 0, blockers: [] });
    expect(plan.steps).toMatchObject([{ kind: 'start', from: null, waitsFor: [] }]);
  });

  it("starts such a VM where the policy's weighers would", async () => {
    const state = cluster([pinnedHost('tight', { gib: 8 }), pinnedHost('roomy', { cpus: 16 })]);
    state.put(vm('new', pinned(4)));
    expect((await checkedPlan(state, GOAL)).steps).toMatchObject([{ to: { host: 'roomy' } }]);
  });

  it('says why each step runs and what it waits for', async () => {
    const plan = await checkedPlan(oneMoveAway(), GOAL);
    expect(plan).toMatchObject({ verdict: 'optimal', value: 1, bound: 1 });
    expect(plan.steps).toMatchObject([
      { vmId: 'small', reason: { kind: 'makes-room', forVmId: 'new' }, waitsFor: [] },
      { vmId: 'new', reason: { kind: 'requested' }, waitsFor: [0] },
    ]);
  });

  it('lets a VM displace a smaller one on its way', async () => {
    const state = cluster([
      pinnedHost('a', { cpus: 8 }),
      pinnedHost('b', { cpus: 6 }),
      pinnedHost('c', { cpus: 2 }),
    ]);
    start(state, pinned(5), { id: 'middle', on: 'a' });
    start(state, pinned(2), { id: 'small', on: 'b' });
    state.put(vm('new', pinned(8)));
    const plan = await checkedPlan(state, GOAL);
    expect(movesOf(plan)).toEqual(['small: b > c', 'middle: a > b']);
    expect(plan.steps.map(({ waitsFor }) => waitsFor)).toEqual([[], [0], [1]]);
    expect(plan.verdict).toBe('optimal');
  });

  it('moves a VM twice to change its NUMA node', async () => {
    const state = cluster([pinnedHost('a', { nodes: 2, cpus: 4 }), pinnedHost('b', { cpus: 3 })]);
    start(state, pinned(2), { on: 'a', cells: [0] });
    start(state, pinned(2), { on: 'a', cells: [1] });
    state.put(vm('new', pinned(4)));
    state.put(vm('other', pinned(3)));
    const plan = await checkedPlan(state, { kind: 'make-room', vmIds: ['new', 'other'] });
    expect(plan).toMatchObject({ verdict: 'optimal', value: 2 });
    expect(movesOf(plan).map((move) => move.split(': ')[1])).toEqual(['a > b', 'b > a']);
  });

  it('proves a deadlock, although a valid end state exists', async () => {
    const state = cluster([pinnedHost('a', { cpus: 7 }), pinnedHost('b', { cpus: 5 })]);
    start(state, pinned(4), { on: 'a' });
    start(state, pinned(3, 2), { on: 'b' });
    start(state, pinned(1), { on: 'a', movable: false });
    state.put(vm('new', pinned(3)));
    const plan = await checkedPlan(state, GOAL);
    expect(plan).toMatchObject({ verdict: 'impossible', steps: [], bound: null });
    expect(plan.blockers).toContainEqual(
      expect.objectContaining({ vmId: 'vm-0', host: 'a', why: 'no-destination' }),
    );
  });

  it('moves the VM with less memory, and low priority before high', async () => {
    async function movedOf(second: ReturnType<typeof flavor>, options = {}) {
      const sets = { dedicatedSet: '0-3', sharedSet: '4-7' };
      const state = cluster([host('a', { gib: 12, ...sets }), host('b', { gib: 5, ...sets })]);
      start(state, pinned(2, 4), { id: 'first', on: 'a', priority: 'high' });
      start(state, second, { id: 'second', on: 'a', ...options });
      state.put(vm('new', flavor(1, 7)));
      return movesOf(await checkedPlan(state, GOAL));
    }
    expect(await movedOf(flavor(2, 5), { priority: 'low' })).toEqual(['first: a > b']);
    expect(await movedOf(flavor(2, 4), { priority: 'low' })).toEqual(['second: a > b']);
  });

  it('finds the host of an affinity group among many that are easier to clear', async () => {
    const hosts = Array.from({ length: 60 }, (_, index) => pinnedHost(`h${index}`));
    const state = cluster(hosts, { groups: [{ name: 'web', policy: 'affinity' }] });
    for (const { name } of hosts) start(state, pinned(name === 'h59' ? 2 : 3), { on: name });
    for (const id of ['web-1', 'web-2']) start(state, pinned(1), { id, on: 'h59', group: 'web' });
    start(state, pinned(2), { on: 'h59' });
    state.put(vm('new', pinned(6), { group: 'web' }));
    const plan = await checkedPlan(state, GOAL);
    expect(plan).toMatchObject({ verdict: 'optimal', value: 2 });
    expect(plan.steps.at(-1)?.to.host).toBe('h59');
  });

  it('proves that no move cures a quota that two VMs exceed together', async () => {
    const state = cluster([pinnedHost('a')], {
      projects: [{ name: 'default', quota: { vcpus: 3 } }],
      vms: [vm('new', pinned(2)), vm('other', pinned(2))],
    });
    const plan = await checkedPlan(state, { kind: 'make-room', vmIds: ['new', 'other'] });
    expect(plan.verdict).toBe('impossible');
  });

  it('has nothing to do for a VM that has started since', async () => {
    const plan = await checkedPlan(oneMoveAway(), { kind: 'make-room', vmIds: ['small'] });
    expect(plan).toMatchObject({ verdict: 'optimal', steps: [] });
  });
});

describe('VMs that may not move', () => {
  const withDevice = pinned(3, 1, { 'pci_passthrough:alias': 'gpu:1' });
  const withTpm = pinned(3, 1, { 'hw:tpm_version': '2.0' });
  const claim = { host: 'b', cells: [{ cell: 0, pins: [5, 6, 7] }] };

  it.each([
    ['do-not-move', oneMoveAway({ movable: false }), { allowCold: true }],
    ['left-alone', oneMoveAway(), { leaveAlone: ['small'] }],
    ['stopped', oneMoveAway({ state: 'stopped' }), {}],
    ['passthrough', oneMoveAway({}, withDevice), {}],
    ['vtpm', oneMoveAway({}, withTpm), {}],
  ])('names a blocker that is %s', async (why, state, options) => {
    const plan = await checkedPlan(state, GOAL, options);
    expect(plan).toMatchObject({ verdict: 'impossible', steps: [] });
    expect(plan.blockers).toContainEqual({ vmId: 'small', host: 'a', why });
  });

  it('proves nothing while a VM is on its way out of the room that is wanted', async () => {
    const plan = await checkedPlan(oneMoveAway({ claim }), GOAL, { allowCold: true });
    expect(plan).toMatchObject({ verdict: 'none-found', steps: [] });
    expect(plan.blockers).toContainEqual({ vmId: 'small', host: 'a', why: 'busy' });
  });

  it.each([
    ['is stopped', oneMoveAway({ state: 'stopped' })],
    ['has a device', oneMoveAway({}, withDevice)],
  ])('with consent, moves a VM that %s, and says that the move is cold', async (_, state) => {
    const plan = await checkedPlan(state, GOAL, { allowCold: true });
    expect(plan.steps[0]).toMatchObject({ vmId: 'small', cold: true });
  });
});

describe('when the cloud chooses cells', () => {
  /** The small VM should go to the fuller node of b, and spreading sends it to the other. */
  function twoNodes(cellOrder: string) {
    const hosts = [pinnedHost('a', { cpus: 6 }), pinnedHost('b', { nodes: 2, cpus: 5 })];
    const state = cluster(hosts, { settings: { cellOrder } });
    start(state, pinned(2), { id: 'small', on: 'a' });
    start(state, pinned(3), { on: 'b', cells: [0], movable: false });
    state.put(vm('new', pinned(6)));
    state.put(vm('other', pinned(5)));
    return state;
  }
  const both = { kind: 'make-room', vmIds: ['new', 'other'] } as const;

  it('relies on a node only if the cloud would pick it', async () => {
    const options = { cloudChoosesCells: true };
    expect((await checkedPlan(twoNodes('spread'), both)).value).toBe(1);
    expect((await checkedPlan(twoNodes('pack'), both, options)).value).toBe(1);
    expect((await checkedPlan(twoNodes('spread'), both, options)).verdict).toBe('none-found');
  });

  async function waitsInDrain(destinations, size, cloudChoosesCells) {
    const state = cluster([
      host('a', { cpus: 8, dedicatedSet: '0-3', sharedSet: '4-7' }),
      ...destinations,
    ]);
    start(state, size, { on: 'a' });
    start(state, size, { on: 'a' });
    const plan = await checkedPlan(state, { kind: 'drain', hosts: ['a'] }, { cloudChoosesCells });
    return plan.steps.map(({ waitsFor }) => waitsFor);
  }

  it('keeps the order of pinned VMs that arrive on one host with several nodes', async () => {
    const hosts = [pinnedHost('b', { nodes: 2, cpus: 4 })];
    expect(await waitsInDrain(hosts, pinned(2), false)).toEqual([[], []]);
    expect(await waitsInDrain(hosts, pinned(2), true)).toEqual([[], [0]]);
  });

  it('lets no step wait for another that it does not need', async () => {
    const apart = ['b', 'c'].map((name) => pinnedHost(name, { cpus: 2 }));
    expect(await waitsInDrain(apart, pinned(2), true)).toEqual([[], []]);
    expect(await waitsInDrain([host('b', { nodes: 2 })], flavor(2), true)).toEqual([[], []]);
  });
});
