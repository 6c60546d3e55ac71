import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { capacityReport } from '@/lib/capacity/report';
import { describeSlots } from '@/lib/capacity/report-words';
import { readFile } from '@/lib/formats/read-file';
import { readSnapshot } from '@/lib/formats/snapshot/read';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { outline } from '../import-outline';
import { checkedPlan, movesOf } from '../planner/planning';

/* Inputs on which Headroom once disagreed with Nova. */

const CASES = resolve(process.env.HEADROOM_SHARED_DIR ?? '../shared', 'cases');

function filesOf(name) {
  const folder = join(CASES, name, 'input');
  return readdirSync(folder, { recursive: true })
    .filter((each) => statSync(join(folder, each)).isFile())
    .map((each) => ({ name: each, bytes: readFileSync(join(folder, each)) }));
}

const imported = async (name) => (await outline(filesOf(name))).state;
const loaded = (name) => new ClusterState(readSnapshot(JSON.parse(filesOf(name)[0].bytes)));

function slotsIn(state, flavor) {
  const index = state.catalog.flavors.findIndex(({ name }) => name === flavor);
  return describeSlots(capacityReport(state).flavors[index]);
}

test('the inventories of child providers are pools under their host', async () => {
  const state = await imported('06-gpu-child-providers');
  expect(state.host('gpu-01.lab.test').spec.providers).toHaveLength(2);
  expect(slotsIn(state, 'vgpu.1')).toBe('8');
});

test('a host with vcpu_pin_set takes pinned VMs', async () => {
  expect(slotsIn(await imported('08-legacy-pin-set'), 'pin.4')).toBe('3');
});

test("a VM stays on its vendor's CPUs", async () => {
  const state = await imported('09-cpu-model-mismatch');
  const { steps } = await checkedPlan(state, { kind: 'drain', hosts: ['intel-01'] });
  expect(steps.map(({ to, unchecked }) => [to.host, unchecked])).toEqual([['intel-02', undefined]]);
});

test('the slots of a passthrough flavor are an upper bound while no host states its devices', () => {
  expect(slotsIn(loaded('10-passthrough-slots'), 'gpu.1')).toBe('at most 16');
});

test('a value of compute_nodes.numa_topology is a layout', () => {
  const [{ name, bytes }] = filesOf('18-numa-topology-row');
  expect(readFile(name, bytes).topology).toMatchObject({
    cells: [
      { cpus: [0, 1, 4, 5], memoryKiB: 32_000 * 1024 },
      { cpus: [2, 3, 6, 7], memoryKiB: 32_200 * 1024 },
    ],
    sets: { dedicatedSet: '0-7' },
  });
});

test('a host on cgroup v2 is no destination for shares above its limit', async () => {
  const plan = await checkedPlan(loaded('22-shares-on-cgroup-v2'), { kind: 'drain', hosts: ['a'] });
  expect(movesOf(plan)).toEqual([]);
  expect(JSON.stringify(plan.blockers)).toContain('cpu-shares');
});

test('a keep-together group leaves a drained oVirt host as one', async () => {
  const plan = await checkedPlan(loaded('12-ovirt-keep-together-drain'), {
    kind: 'drain',
    hosts: ['h1'],
  });
  expect(plan.verdict).toBe('optimal');
  expect(plan.steps.map(({ vmId, to }) => `${vmId} ${to.host}`)).toEqual(['app h2', 'db h2']);
});
