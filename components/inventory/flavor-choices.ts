import { formatMiB } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Choice } from '../ui/fields';

export function flavorChoices({ catalog }: ClusterState): Choice[] {
  return catalog.flavors
    .filter(({ retired }) => !retired)
    .map(({ name, vcpus, memoryMiB }) => ({
      value: name,
      label: `${name} · ${vcpus} vCPU, ${formatMiB(memoryMiB)}`,
    }));
}
