import { formatCpuSet, sortCpus } from '@/lib/model/cpu-set';
import type { Host } from '@/lib/model/host';
import { buildTopology, sortCores, type Topology } from '../topology/topology';
import type { HostTopology } from './objects';

type NovaLayout = Pick<Host, 'cells' | 'dedicatedSet' | 'sharedSet' | 'isPinSet'>;

/** Nova lists only the CPUs that it gives to guests, so those that a host keeps are missing. */
export function layoutFromNova({ cells }: HostTopology): NovaLayout {
  const sharedSet = formatCpuSet(cells.flatMap((cell) => cell.cpuset));
  const dedicatedSet = formatCpuSet(cells.flatMap((cell) => cell.pcpuset));
  return {
    cells: cells.map(({ id, cpuset, pcpuset, siblings, memory, mempages, socket }) => {
      const cpus = sortCpus(new Set([...cpuset, ...pcpuset]));
      const cores = siblings
        .map((core) => core.filter((cpu) => cpus.includes(cpu)))
        .filter((core) => core.length > 0);
      const single = cpus.filter((cpu) => !cores.some((core) => core.includes(cpu)));
      return {
        id,
        // Nova takes pins from the cores in the order in which it lists them.
        cores: [...cores.map(sortCpus), ...single.map((cpu) => [cpu])],
        memoryMiB: memory,
        pages: mempages.map(({ size_kb, total, reserved }) => ({
          sizeKiB: size_kb,
          total,
          reserved,
        })),
        ...(typeof socket === 'number' && { socket }),
      };
    }),
    ...(dedicatedSet === sharedSet
      ? { dedicatedSet: '', sharedSet, isPinSet: true }
      : { dedicatedSet, sharedSet }),
  };
}

/** One value of `compute_nodes.numa_topology`, as a file about its host. */
export function topologyFromNova(topology: HostTopology): Topology {
  const { cells, ...sets } = layoutFromNova(topology);
  return buildTopology({
    format: 'nova-numa-topology',
    cells: cells.map(({ id, cores, memoryMiB, pages }) => ({
      id,
      cpus: sortCpus(cores.flat()),
      cores: sortCores(cores),
      memoryKiB: memoryMiB * 1024,
      pages: Object.fromEntries(pages.map(({ sizeKiB, total }) => [sizeKiB, total])),
    })),
    sets,
    reservedPages: cells.flatMap(({ id, pages }) =>
      pages.flatMap(({ sizeKiB, reserved }) =>
        reserved > 0 ? { cell: id, sizeKiB, count: reserved } : [],
      ),
    ),
  });
}
