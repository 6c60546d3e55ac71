import { clusterSchema, projectSchema } from '@/lib/model/cluster';
import { range } from '@/lib/model/collections';
import { flavorSchema } from '@/lib/model/flavor';
import { hostSchema } from '@/lib/model/host';
import { uniformCells } from '@/lib/model/layout';
import { seededRandom } from '@/lib/model/random';
import { emptySnapshot, type Snapshot } from '@/lib/model/snapshot';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { placeOn, runningAt } from '@/lib/scheduler/schedule';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';

export const BUSY_FLAVOR = 'pinned.8';

/** Hosts of 2 nodes and 64 CPUs, with pinned VMs on hosts drawn at random. */
export function busyCluster(hostCount: number, vmCount: number): Snapshot {
  const cells = uniformCells({
    cellCount: 2,
    coresPerCell: 16,
    threadsPerCore: 2,
    memoryMiBPerCell: 131_072,
  });
  const flavors = [2, 4, 8].map((vcpus) =>
    flavorSchema.parse({
      name: `pinned.${vcpus}`,
      vcpus,
      memoryMiB: vcpus * 3072,
      extraSpecs: { 'hw:cpu_policy': 'dedicated' },
    }),
  );
  const state = new ClusterState({
    ...emptySnapshot(clusterSchema.parse({ name: 'busy' })),
    hosts: range(0, hostCount).map((index) =>
      hostSchema.parse({ name: `host-${index}`, cells, dedicatedSet: '0-63' }),
    ),
    flavors,
    projects: [projectSchema.parse({ name: 'default' })],
  });

  const random = seededRandom(1);
  while (state.vms.size < vmCount) {
    const vm = newVm(`vm-${state.vms.size}`, random.pick(flavors), { project: 'default' });
    const placement = placeOn(state, requestFor(state, vm), random.pick(state.hosts));
    if (placement) state.put(runningAt(vm, placement));
  }
  return state.toSnapshot();
}
