import { PARTITIONS } from '@/lib/formats/domain-xml';
import { groupBy } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { type Domain, floatingCpusOf } from '@/lib/model/domain';
import { conflict } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { shapeOf } from '@/lib/model/shape';
import { type Definition, setAttributes } from './definition';
import { writeMark } from './mark';

const MIB = { unit: 'MiB' };
const GUEST_CELLS = 'cpu/numa/cell';

/** Gives a definition the pins, nodes, shares and partition that Headroom has chosen. */
export function tune(definition: Definition, domain: Domain, flavor: Flavor): Definition {
  pinThreads(definition, domain);
  bindMemory(definition, domain);
  setLimits(definition, domain);
  const isInOurs = Object.values<string>(PARTITIONS).includes(
    definition.text('resource/partition') ?? '',
  );
  if (domain.priority) definition.set('resource/partition', {}, PARTITIONS[domain.priority]);
  else if (isInOurs) definition.set('resource/partition', {}, '/machine');
  writeMark(definition, flavor, floatingCpusOf(domain, flavor));
  return definition;
}

function pinThreads(definition: Definition, { cpuSet, vcpuPins, emulatorPin }: Domain): void {
  const { vcpuIds } = definition.report();
  // This is also where a vCPU runs that someone plugs in later.
  const others = cpuSet ?? emulatorPin;
  definition.set('vcpu', { placement: 'static', cpuset: others });
  definition.remove('cputune/vcpupin');
  definition.remove('cputune/emulatorpin');
  for (const { vcpu, cpuSet: cpuset } of vcpuPins) {
    const id = vcpuIds[vcpu];
    if (id !== undefined) definition.add('cputune/vcpupin', { vcpu: id, cpuset });
  }
  if (emulatorPin) definition.add('cputune/emulatorpin', { cpuset: emulatorPin });
  // Without pins of their own, IO threads run where <vcpu> says.
  definition.remove('cputune/iothreadpin');
}

function bindMemory(definition: Definition, { cells }: Domain): void {
  definition.remove('numatune');
  if (cells.length === 0) return;
  const mode = 'strict';
  definition.add('numatune/memory', {
    mode,
    nodeset: formatCpuSet(cells.map(({ hostCell }) => hostCell)),
  });
  if (cells.length === 1) return;
  for (const [cellid, { hostCell }] of cells.entries())
    definition.add('numatune/memnode', { cellid, mode, nodeset: hostCell });
}

function setLimits(
  definition: Definition,
  { shares, cpuPeriod, cpuQuota, diskLimits }: Domain,
): void {
  if (shares === null) definition.remove('cputune/shares');
  else definition.set('cputune/shares', {}, shares);
  if (cpuPeriod !== null) definition.set('cputune/period', {}, cpuPeriod);
  if (cpuQuota !== null) definition.set('cputune/quota', {}, cpuQuota);
  const disks = definition
    .all('devices/disk')
    .filter((disk) => disk.getAttribute('device') === 'disk');
  for (const disk of disks)
    for (const [name, limit] of Object.entries(diskLimits))
      definition.set(`iotune/${name}`, {}, limit, disk);
}

/** For a start. A running guest keeps the pages that it has. */
export function backMemory(definition: Definition, { cells }: Domain): Definition {
  definition.remove('memoryBacking/hugepages');
  for (const [size, guestCells] of groupBy(cells.keys(), (index) => cells[index]?.hugePageKiB)) {
    const nodeset = cells.length > 1 ? formatCpuSet(guestCells) : null;
    if (size) definition.add('memoryBacking/hugepages/page', { size, unit: 'KiB', nodeset });
  }
  return definition;
}

/** Plugs in more of the vCPUs that a definition already allows. */
export function plugVcpus(definition: Definition, vcpus: number): Definition {
  definition.remove('vcpus');
  definition.set('vcpu', { current: vcpus });
  return definition;
}

/** For a guest that is off. Its most vCPUs do not fall, unless its NUMA nodes must name them all. */
export function resize(definition: Definition, flavor: Flavor): Definition {
  if (definition.all('devices/memory').length > 0)
    throw conflict('It has memory modules, which Headroom does not resize. Edit it with virsh.');
  const { cells } = shapeOf(flavor);
  const hasCells = cells.length > 1 || definition.all(GUEST_CELLS).length > 0;
  const most = hasCells ? flavor.vcpus : Math.max(flavor.vcpus, Number(definition.text('vcpu')));
  definition.set('vcpu', {}, most);
  plugVcpus(definition, flavor.vcpus);
  fitTopology(definition, most);
  definition.set('memory', MIB, flavor.memoryMiB);
  definition.set('currentMemory', MIB, flavor.memoryMiB);

  // These name vCPUs and guest nodes that may be gone. A start sets them anew.
  for (const path of ['cputune/vcpupin', 'numatune/memnode', 'memoryBacking/hugepages'])
    definition.remove(path);
  const access = definition.attribute(GUEST_CELLS, 'memAccess') ?? null;
  definition.remove('cpu/numa');
  const whole = [
    { pinnedVcpus: [], floatingVcpus: [...Array(most).keys()], memoryMiB: flavor.memoryMiB },
  ];
  for (const [id, cell] of hasCells ? (cells.length > 0 ? cells : whole).entries() : []) {
    const cpus = formatCpuSet([...cell.pinnedVcpus, ...cell.floatingVcpus]);
    definition.add(GUEST_CELLS, { id, cpus, memory: cell.memoryMiB, ...MIB, memAccess: access });
  }
  writeMark(definition, flavor, null);
  return definition;
}

/** A topology must multiply to the most vCPUs. Sockets keep their shape where they can. */
function fitTopology(definition: Definition, most: number): void {
  const [topology] = definition.all('cpu/topology');
  if (!topology) return;
  const perSocket = ['dies', 'clusters', 'cores', 'threads']
    .map((level) => Number(topology.getAttribute(level) ?? 1))
    .reduce((product, each) => product * each);
  if (most % perSocket === 0) setAttributes(topology, { sockets: most / perSocket });
  else setAttributes(topology, { sockets: 1, dies: null, clusters: null, cores: most, threads: 1 });
}
