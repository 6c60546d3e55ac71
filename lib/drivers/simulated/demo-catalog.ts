import { aggregateSchema, clusterSchema, groupSchema, projectSchema } from '@/lib/model/cluster';
import { range } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import type { Metadata } from '@/lib/model/fields';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import { BUILT_IN_CLASSES } from '@/lib/model/flavor-class';
import { type Host, type HostInput, hostSchema } from '@/lib/model/host';
import { type UniformLayout, uniformCells } from '@/lib/model/layout';
import { emptySnapshot, type Snapshot } from '@/lib/model/snapshot';

const GIB = 1024;

const USUAL_HOST = { cpu: { vendor: 'Intel', model: 'Icelake-Server' }, cgroupVersion: 2 } as const;

/** Alike hosts. On each node the first core is left to the host, and the next ones are shared. */
function rack(
  prefix: string,
  size: number,
  layout: UniformLayout & { sharedCores: number },
  rest: Partial<HostInput> = {},
): Host[] {
  const cells = uniformCells(layout);
  const cpus = (from: number, to?: number) =>
    formatCpuSet(cells.flatMap((cell) => cell.cores.slice(from, to).flat()));
  return range(1, size + 1).map((number) =>
    hostSchema.parse({
      name: `${prefix}-${String(number).padStart(2, '0')}`,
      cells,
      sharedSet: cpus(1, 1 + layout.sharedCores),
      dedicatedSet: cpus(1 + layout.sharedCores),
      reservedMemoryMiB: 4 * GIB,
      diskGiB: 3600,
      ...USUAL_HOST,
      ...rest,
    }),
  );
}

function nodes(
  cellCount: number,
  coresPerCell: number,
  threadsPerCore: number,
  gibPerCell: number,
): UniformLayout {
  return { cellCount, coresPerCell, threadsPerCore, memoryMiBPerCell: gibPerCell * GIB };
}

const HUGE_PAGES = [{ sizeKiB: GIB * 1024, total: 64 }];

const general = rack(
  'gen',
  16,
  { ...nodes(2, 8, 2, 64), sharedCores: 7 },
  {
    ramRatio: 1.5,
    swapMiB: 96 * GIB,
    cpu: { vendor: 'Intel', model: 'Skylake-Server' },
    cgroupVersion: 1,
  },
);
const compute = [
  ...rack('cmp', 24, { ...nodes(2, 16, 2, 128), sharedCores: 1 }, { unitsPerCore: 1.2 }),
  ...rack(
    'epyc',
    4,
    { ...nodes(8, 8, 2, 48), sharedCores: 1 },
    { unitsPerCore: 1.2, cpu: { vendor: 'AMD', model: 'EPYC-Rome' } },
  ),
];
const nfv = rack(
  'nfv',
  6,
  { ...nodes(2, 20, 1, 96), sharedCores: 1, hugePagesPerCell: HUGE_PAGES },
  {
    traits: ['CUSTOM_DPDK'],
    pciPools: [0, 1].map((cell) => ({
      name: `physnet1 on node ${cell}`,
      cell,
      total: 8,
      tags: { dev_type: 'type-VF', physical_network: 'physnet1' },
    })),
  },
);
const gpu = rack(
  'gpu',
  3,
  { ...nodes(2, 12, 2, 192), sharedCores: 1 },
  {
    resources: { VGPU: 4 },
    providers: [0, 1].map((cell) => ({ name: `gpu${cell}`, cell, resources: { VGPU: 2 } })),
  },
);
const colocated = [
  // The example of openEuler's "High and Low Priority VM Co-location".
  hostSchema.parse({
    name: 'colo-14cpu',
    cells: uniformCells(nodes(1, 14, 1, 64)),
    dedicatedSet: '0-11',
    sharedSet: '12-13',
    cpuRatio: 8,
    priorityMix: true,
    diskGiB: 1800,
    ...USUAL_HOST,
  }),
  ...rack(
    'colo',
    6,
    { ...nodes(2, 12, 2, 96), sharedCores: 3 },
    { cpuRatio: 4, priorityMix: true },
  ),
];

function flavor(
  name: string,
  flavorClass: string,
  vcpus: number,
  gib: number,
  extraSpecs: Metadata,
): Flavor {
  return flavorSchema.parse({
    name,
    class: flavorClass,
    vcpus,
    memoryMiB: gib * GIB,
    diskGiB: 30,
    extraSpecs,
  });
}

const pool = (name: string) => ({ 'aggregate_instance_extra_specs:pool': name });
const pinned = { 'hw:cpu_policy': 'dedicated' };
const standard = (vcpus: number) => ({
  ...pool('general'),
  'quota:cpu_shares': String(1024 * vcpus),
});
const high = { ...pool('colocated'), ...pinned, 'hw:cpu_priority': 'high' };
const low = { ...pool('colocated'), 'hw:cpu_priority': 'low' };
const packets = {
  ...pinned,
  'trait:CUSTOM_DPDK': 'required',
  'hw:mem_page_size': '1GB',
  'hw:emulator_threads_policy': 'isolate',
};

const flavors = [
  flavor('m2.small', 'standard', 1, 4, standard(1)),
  flavor('m2.medium', 'standard', 2, 6, standard(2)),
  flavor('m2.large', 'standard', 4, 12, { ...standard(4), 'quota:disk_total_iops_sec': '2000' }),
  flavor('m2.huge', 'standard', 12, 48, standard(12)),
  flavor('spot.4', 'spot', 4, 12, pool('general')),
  ...[2, 4, 8, 16, 24].map((vcpus) =>
    flavor(`c2.${vcpus}`, 'compute', vcpus, vcpus * 2.5, { ...pool('compute'), ...pinned }),
  ),
  flavor('c2.16.wide', 'compute', 16, 40, { ...pool('compute'), ...pinned, 'hw:numa_nodes': '2' }),
  flavor('r2.42', 'memory', 8, 42, { ...pool('compute'), ...pinned }),
  flavor('nfv.4', 'nfv', 4, 16, packets),
  flavor('gpu.8', 'gpu', 8, 64, { ...pinned, 'resources:VGPU': '1' }),
  flavor('high.2', 'standard', 2, 4, high),
  flavor('high.4', 'standard', 4, 8, high),
  flavor('low.2', 'standard', 2, 4, low),
];

function aggregate(name: string, hosts: Host[], metadata: Metadata) {
  return aggregateSchema.parse({ name, hosts: hosts.map((host) => host.name), metadata });
}

/** The demo cloud before any VM has started. */
export function demoCatalog(): Snapshot {
  const cluster = clusterSchema.parse({
    name: 'demo',
    description: 'An invented cloud, fragmented by months of VMs coming and going.',
    settings: {
      publicIps: 1022,
      simulation: { usage: true },
      flavorClasses: [
        ...BUILT_IN_CLASSES,
        { name: 'gpu', description: 'A virtual GPU, and pinned CPUs.', needsGrant: true },
        {
          name: 'nfv',
          description: 'Huge pages and DPDK, for packet processing.',
          needsGrant: true,
        },
        { name: 'spot', description: 'Gives way to any other VM.' },
      ],
    },
  });
  return {
    ...emptySnapshot(cluster),
    hosts: [...compute, ...colocated, ...general, ...gpu, ...nfv],
    flavors,
    aggregates: [
      aggregate('general', general, {
        pool: 'general',
        flavor_class: 'standard,spot',
        cpu_allocation_ratio: '3',
      }),
      aggregate('compute', compute, { pool: 'compute', flavor_class: 'compute,memory' }),
      aggregate('colocated', colocated, { pool: 'colocated' }),
      aggregate('nfv', nfv, { flavor_class: 'nfv', filter_tenant_id: 'telco' }),
      aggregate('gpu', gpu, { instance_type: 'gpu.8' }),
    ],
    projects: [
      {
        name: 'analytics',
        description: 'Batch jobs and notebooks',
        classes: ['compute', 'memory'],
      },
      {
        name: 'genomics',
        description: 'Sequencing pipelines',
        quota: { vcpus: 1200, memoryMiB: 4096 * GIB },
        classes: ['compute', 'gpu'],
      },
      { name: 'telco', description: 'Packet core and signalling', classes: ['nfv'] },
      { name: 'pt-1042', description: 'A trial', quota: { vcpus: 4, memoryMiB: 4 * GIB } },
      {
        name: 'web',
        description: 'Public sites and their databases',
        quota: { vms: 250, vcpus: 800, publicIps: 250 },
        classes: ['compute'],
      },
    ].map((project) => projectSchema.parse(project)),
    groups: [
      { name: 'web-db', policy: 'anti-affinity' },
      { name: 'packet-core', policy: 'soft-anti-affinity' },
    ].map((group) => groupSchema.parse(group)),
  };
}
