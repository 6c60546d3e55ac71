import { clusterSchema, groupSchema, projectSchema } from '@/lib/model/cluster';
import { range } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import { type Host, hostSchema } from '@/lib/model/host';
import { uniformCells } from '@/lib/model/layout';
import { type Random, seededRandom } from '@/lib/model/random';
import { emptySnapshot, type Snapshot } from '@/lib/model/snapshot';
import type { VmOptions } from '@/lib/model/vm';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { placeOn, runningAt } from '@/lib/scheduler/schedule';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';

/**
 * - `pinned`: two-node hosts with dedicated CPUs only.
 * - `floating`: overcommitted hosts whose VMs have no NUMA topology.
 * - `full`: hosts of 1 to 8 nodes with both CPU sets, huge pages, entitlement, traits, groups,
 *   VMs that must not move and disabled hosts.
 */
export type Mix = 'pinned' | 'floating' | 'full';

export interface ClusterRecipe {
  mix: Mix;
  hosts: number;
  /** The VMs left after hosts were filled and VMs deleted at random, as a share of the most. */
  fullness: number;
  seed: number;
}

const GIB = 1024;
const PROJECT = 'default';
const DEDICATED = { 'hw:cpu_policy': 'dedicated' };
const WIDE = { ...DEDICATED, 'hw:numa_nodes': '2' };
const HUGE_PAGES = [{ sizeKiB: 1024 ** 2, total: 32 }];
/** A host is full once this many VMs in a row were refused. */
const REFUSALS_WHEN_FULL = 4;

function flavor(name: string, vcpus: number, gib: number, extraSpecs = {}): Flavor {
  return flavorSchema.parse({ name, vcpus, memoryMiB: gib * GIB, extraSpecs });
}

const PINNED_FLAVORS = [
  flavor('p2', 2, 8, DEDICATED),
  flavor('p4', 4, 8, DEDICATED),
  flavor('p4.m', 4, 32, DEDICATED),
  flavor('p8', 8, 32, DEDICATED),
  flavor('p16', 16, 64, DEDICATED),
  flavor('w16', 16, 32, WIDE),
];

const FLOATING_FLAVORS = [
  flavor('s2', 2, 4),
  flavor('s4', 4, 16),
  flavor('s8', 8, 16),
  flavor('s8.m', 8, 64),
  flavor('s16', 16, 64),
];

const FLAVORS: Record<Mix, Flavor[]> = {
  pinned: PINNED_FLAVORS,
  floating: FLOATING_FLAVORS,
  full: [
    ...PINNED_FLAVORS,
    ...FLOATING_FLAVORS.slice(0, 3),
    flavor('s4.numa', 4, 8, { 'hw:numa_nodes': '1' }),
    flavor('s4.high', 4, 8, { 'entitlement:compute_units_per_vcpu': 'high' }),
    flavor('p4.huge', 4, 8, { ...DEDICATED, 'hw:mem_page_size': '1GB' }),
    flavor('p4.cores', 4, 8, { ...DEDICATED, 'hw:cpu_thread_policy': 'require' }),
    flavor('p2.emulator', 2, 4, { ...DEDICATED, 'hw:emulator_threads_policy': 'isolate' }),
    flavor('p4.fast', 4, 16, { ...DEDICATED, 'trait:CUSTOM_FAST': 'required' }),
  ],
};

/** Larger than any VM in the cluster, so that room for it is scarce. Its name is `large`. */
const LARGE: Record<Mix, Flavor> = {
  pinned: flavor('large', 32, 128, DEDICATED),
  floating: flavor('large', 48, 256),
  full: flavor('large', 24, 96, DEDICATED),
};

/** A cluster fragmented by starts and deletions, with five `large` VMs that wait: `new-0` and on. */
export function generateCluster({ mix, hosts, fullness, seed }: ClusterRecipe): Snapshot {
  const random = seededRandom(seed);
  const settings = mix === 'full' ? { entitlementLevels: { default: 0.25, high: 1 } } : {};
  const groups = range(0, mix === 'full' ? Math.ceil(hosts / 4) : 0).map((index) =>
    groupSchema.parse({
      name: `group-${index}`,
      policy: index % 5 === 4 ? 'affinity' : 'anti-affinity',
    }),
  );
  const state = new ClusterState({
    ...emptySnapshot(clusterSchema.parse({ name: mix, settings })),
    hosts: range(0, hosts).map((index) => generateHost(mix, `host-${index}`, random)),
    flavors: [...FLAVORS[mix], LARGE[mix]],
    projects: [projectSchema.parse({ name: PROJECT })],
    groups,
  });
  const options = (): Partial<VmOptions> => ({
    project: PROJECT,
    group: groups.length > 0 && random.next() < 0.1 ? random.pick(groups).name : null,
    movable: mix !== 'full' || random.next() > 0.03,
  });

  for (const host of state.hosts) {
    for (let refusals = 0; refusals < REFUSALS_WHEN_FULL; ) {
      const vm = newVm(`vm-${state.vms.size}`, random.pick(FLAVORS[mix]), options());
      const placement = placeOn(state, requestFor(state, vm), host);
      if (placement) state.put(runningAt(vm, placement));
      refusals = placement ? 0 : refusals + 1;
    }
  }
  const snapshot = state.toSnapshot();
  const isDisabled = () => mix === 'full' && random.next() < 0.04;
  return {
    ...snapshot,
    hosts: snapshot.hosts.map((host) => (isDisabled() ? { ...host, status: 'disabled' } : host)),
    vms: [
      ...snapshot.vms.filter(() => random.next() < fullness),
      ...range(0, 5).map((index) => newVm(`new-${index}`, LARGE[mix], { project: PROJECT })),
    ],
  };
}

function generateHost(mix: Mix, name: string, random: Random): Host {
  const coresPerCell = random.pick([16, 20, 24]);
  const cells = uniformCells({
    cellCount: mix === 'full' ? random.pick([1, 2, 2, 2, 2, 4, 4, 8]) : 2,
    coresPerCell,
    threadsPerCore: 2,
    memoryMiBPerCell: coresPerCell * random.pick([8, 10]) * GIB,
    hugePagesPerCell: mix === 'full' && random.next() < 0.3 ? HUGE_PAGES : undefined,
  });
  const cpusOf = (first: number, end: number) =>
    formatCpuSet(cells.flatMap(({ cores }) => cores.slice(first, end).flat()));
  const sharedCores = { pinned: 0, floating: coresPerCell, full: 4 }[mix];
  return hostSchema.parse({
    name,
    cells,
    sharedSet: cpusOf(0, sharedCores),
    dedicatedSet: cpusOf(sharedCores, coresPerCell),
    cpuRatio: mix === 'floating' ? 2 : 4,
    traits: random.next() < 0.5 ? ['CUSTOM_FAST'] : [],
  });
}
