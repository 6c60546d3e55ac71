import { describe, expect, it } from 'vitest';
import { countSlots } from '@/lib/capacity/slot-counter';
import { sriovPortOn } from '@/lib/model/devices';
import { seededRandom } from '@/lib/model/random';
import {
  cluster,
  fill,
  flavor,
  host,
  pinned,
  pinnedHost,
  shortages,
  start,
  vm,
} from '@/test/builders';
import { checkedPlan, movesOf } from '@/test/planner/planning';
import { describeShortage } from '../policy';
import { findViolations } from '../violations';

const A100 = { vendor_id: '10de', product_id: '20f1', dev_type: 'type-PCI' };
const VF = { dev_type: 'type-VF', physical_network: 'physnet1' };
const settings = { pciAliases: { a100: { specs: [A100] } } };

const pool = (tags, cell, total = 1) => ({ name: `${tags.dev_type} ${cell}`, tags, cell, total });
const gpuHost = (name, pciPools, rest) => pinnedHost(name, { nodes: 2, pciPools, ...rest });
const withGpu = (vcpus, policy) =>
  pinned(vcpus, 1, {
    'pci_passthrough:alias': 'a100:1',
    ...(policy && { 'hw:pci_numa_affinity_policy': policy }),
  });
const nodeOf = (started) => started?.placement.cells[0].cell ?? null;
const slotsOf = (state, ofFlavor, options) => countSlots(state, vm('like', ofFlavor, options));

describe('PCI devices', () => {
  it('limit the slots of an alias, and a host without any has none', () => {
    const state = cluster([gpuHost('gpu', [pool(A100, 1, 2)]), gpuHost('cpu', [])], { settings });
    expect(slotsOf(state, withGpu(1))).toBe(2);
    expect(fill(state, withGpu(1)).map(({ placement }) => placement.host)).toEqual(['gpu', 'gpu']);
    expect(shortages(state, 'cpu', withGpu(1)).map(describeShortage)).toEqual([
      'Needs 1 device for a100, and the host offers none.',
    ]);
  });

  it.each([
    ['required', 1, null],
    ['legacy', 1, null],
    ['preferred', 1, 0],
    ['required', null, null],
    ['legacy', null, 0],
  ])('under %s, one on node %s gives a guest node %s once node 1 is full', (policy, cell, node) => {
    const state = cluster([gpuHost('a', [pool(A100, cell)])], { settings });
    start(state, pinned(8), { on: 'a', cells: [1] });
    expect(nodeOf(start(state, withGpu(2, policy)))).toBe(node);
  });

  it.each([
    [[0, 0], 0],
    [[0, 1], null],
  ])('under socket, nodes on the sockets %j give node %s', (sockets, node) => {
    const spec = gpuHost('a', [pool(A100, 1)]);
    const cells = spec.cells.map((cell) => ({ ...cell, socket: sockets[cell.id] }));
    const state = cluster([{ ...spec, cells }], { settings });
    start(state, pinned(8), { on: 'a', cells: [1] });
    expect(nodeOf(start(state, withGpu(2, 'socket')))).toBe(node);
  });

  it('draw a guest that wants one to their node, and leave other guests where the CPUs are', () => {
    const state = cluster([gpuHost('a', [pool(A100, 1)])], { settings });
    start(state, pinned(2), { on: 'a', cells: [0] });
    expect(state.trial(() => nodeOf(start(state, pinned(1))))).toBe(1);
    start(state, pinned(4), { on: 'a', cells: [1] });
    expect(nodeOf(start(state, withGpu(1, 'preferred')))).toBe(1);
  });

  it('serve an SR-IOV port by its physical network, and never with a physical function', () => {
    const pf = pool({ ...VF, dev_type: 'type-PF' }, 0);
    const state = cluster([gpuHost('a', [pool(VF, 0, 3), pf])]);
    const slotsOn = (network) => slotsOf(state, pinned(1), { pciRequests: [sriovPortOn(network)] });
    expect([slotsOn('physnet1'), slotsOn('physnet2')]).toEqual([3, 0]);
  });

  it('are counted in slots exactly as starts take them', () => {
    const random = seededRandom(15);
    for (let round = 0; round < 60; round++) {
      const pools = () => [0, 1, null].map((cell) => pool(A100, cell, random.pick([0, 1, 3])));
      const state = cluster([gpuHost('a', pools()), gpuHost('b', pools()), gpuHost('c', [])], {
        settings,
      });
      start(state, pinned(random.pick([1, 5, 7])));
      const wanted = withGpu(random.pick([1, 3]), random.pick(['required', 'legacy', 'preferred']));
      const slots = slotsOf(state, wanted);
      expect(fill(state, wanted)).toHaveLength(slots);
      expect(findViolations(state)).toEqual([]);
    }
  });

  it("are reached by a plan that clears the device's node, and not the other", async () => {
    const state = cluster([gpuHost('a', [pool(A100, 1)]), gpuHost('b', [])], {
      settings,
      vms: [vm('new', withGpu(6, 'required'))],
    });
    start(state, pinned(3), { id: 'far', on: 'a', cells: [0] });
    start(state, pinned(4), { id: 'near', on: 'a', cells: [1] });
    const plan = await checkedPlan(state, { kind: 'make-room', vmIds: ['new'] });
    expect([plan.verdict, movesOf(plan)]).toEqual(['optimal', ['near: a > b']]);
  });

  it('keep a drain from sending two VMs to one free device', async () => {
    const hosts = [gpuHost('a', [pool(VF, 0, 2)]), gpuHost('b', [pool(VF, 0)]), gpuHost('c', [])];
    const state = cluster(hosts);
    const pciRequests = [sriovPortOn('physnet1')];
    for (const id of ['one', 'two']) start(state, pinned(1), { id, on: 'a', pciRequests });
    const plan = await checkedPlan(state, { kind: 'drain', hosts: ['a'] });
    expect(plan.verdict).toBe('impossible');
    expect(movesOf(plan).length).toBeLessThan(2);
  });
});

describe('child providers', () => {
  const providers = [
    { name: 'first', resources: { VGPU: 4 }, traits: ['CUSTOM_A'] },
    { name: 'second', resources: { VGPU: 2 }, traits: ['CUSTOM_B'] },
  ];
  const gpus = (traits = []) => cluster([host('a', { resources: { VGPU: 6 }, providers, traits })]);

  it.each([
    [{ 'resources:VGPU': '1' }, 6],
    [{ 'resources:VGPU': '1', 'trait:CUSTOM_B': 'required' }, 2],
    [{ 'resources:VGPU': '1', 'trait:CUSTOM_B': 'forbidden' }, 4],
    [{ 'resources:VGPU': '3' }, 1],
    [{ 'resources:VGPU': '5' }, 0],
    [{ 'trait:CUSTOM_B': 'required' }, 0],
    [{ 'resources1:VGPU': '1', 'resources2:VGPU': '1', group_policy: 'isolate' }, 2],
  ])('give %j %i slots', (specs, slots) => {
    expect(slotsOf(gpus(), flavor(1, 1, specs))).toBe(slots);
    expect(fill(gpus(), flavor(1, 1, specs))).toHaveLength(slots);
  });

  it('serve a guest with a TPM on a Nova that knows no models of one', () => {
    const desktop = flavor(1, 1, { 'resources:VGPU': '1', 'hw:tpm_version': '2.0' });
    expect(slotsOf(gpus(['COMPUTE_SECURITY_TPM_2_0']), desktop)).toBe(6);
  });
});
