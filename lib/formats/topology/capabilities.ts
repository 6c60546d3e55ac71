import { firstDuplicate, groupBy, ownValue } from '@/lib/model/collections';
import { type CpuModel, cpuModelSchema } from '@/lib/model/cpu-model';
import { formatCpuSet, MAX_CPU_ID, parseCpuSet, sortCpus } from '@/lib/model/cpu-set';
import { invalid } from '@/lib/model/errors';
import { quote, within } from '../problems';
import { wholeNumber } from '../text/lines';
import { attributeOf, elementsAt, textOf, type XmlElement } from '../text/xml';
import {
  buildTopology,
  MAX_CELL_ID,
  sortCores,
  type Topology,
  type TopologyCell,
} from './topology';

/** libvirt prints KiB, and a hand-written domain may have the others. */
const KIB_PER_UNIT: Record<string, number> = {
  KiB: 1,
  k: 1,
  MiB: 1024,
  M: 1024,
  GiB: 1024 ** 2,
  G: 1024 ** 2,
};

/** Far above SMT8, and low enough that checking siblings stays quick. */
const MAX_THREADS_PER_CORE = 256;

interface Cpu {
  id: number;
  siblings: number[] | null;
}

interface ListedCell extends Omit<TopologyCell, 'cpus' | 'cores'> {
  listed: Cpu[];
}

/** Reads `virsh capabilities`. Cores come from `siblings`, since `core_id` repeats and misleads. */
export function readCapabilities(document: XmlElement): Topology {
  const listedCells = findCells(document).map(readCell);
  const cpus = listedCells.flatMap((cell) => cell.listed);
  // Old libvirt gives no CPU its siblings. Newer libvirt leaves them off offline CPUs only.
  const knowsSiblings = cpus.some((cpu) => cpu.siblings);
  const isOnline = (cpu: Cpu) => !knowsSiblings || cpu.siblings !== null;
  const cells = listedCells.map(({ listed, ...cell }) => {
    const online = listed.filter(isOnline);
    const cores = knowsSiblings ? within(`cell ${cell.id}`, () => coresOf(online)) : null;
    const offlineCpus = idsOf(listed.filter((cpu) => !isOnline(cpu)));
    return { ...cell, cpus: idsOf(online), cores, ...(offlineCpus.length > 0 && { offlineCpus }) };
  });
  const offlineCpus = idsOf(cpus.filter((cpu) => !isOnline(cpu)));
  const cpu = readCpuModel(document);
  return buildTopology({ format: 'virsh-capabilities', cells, offlineCpus, ...(cpu && { cpu }) });
}

/** Its features are only those beyond the model's, and so cannot be compared. */
function readCpuModel(document: XmlElement): CpuModel | undefined {
  const [vendor, model] = ['vendor', 'model'].map(
    (name) => elementsAt(document, 'capabilities', 'host', 'cpu', name).map(textOf)[0],
  );
  return cpuModelSchema.safeParse({ vendor, model }).data;
}

function idsOf(cpus: Cpu[]): number[] {
  return sortCpus(cpus.map((cpu) => cpu.id));
}

function findCells(document: XmlElement): XmlElement[] {
  if (elementsAt(document, 'capabilities').length === 0) {
    throw invalid('This XML is not the output of virsh capabilities or virsh dumpxml.');
  }
  const [list, second] = elementsAt(document, 'capabilities', 'host', 'topology', 'cells');
  if (!list) throw invalid('The file has no <topology> under <host>. Use lscpu -p instead.');
  if (second) throw invalid('The file describes more than one host. Give each its own file.');
  return countedChildren(list, 'cell');
}

/** libvirt states how many children follow, which shows when some were lost. */
function countedChildren(list: XmlElement, name: string): XmlElement[] {
  const children = elementsAt(list, name);
  const stated = attributeOf(list, 'num');
  if (stated !== undefined && wholeNumber(stated, `<${name}s num>`) !== children.length) {
    throw invalid(`<${name}s num='${stated}'> holds ${children.length} <${name}> elements.`);
  }
  return children;
}

function readCell(cell: XmlElement): ListedCell {
  const id = wholeNumber(attributeOf(cell, 'id') ?? '', '<cell id>', MAX_CELL_ID);
  return within(`cell ${id}`, () => {
    const listed = elementsAt(cell, 'cpus')
      .flatMap((list) => countedChildren(list, 'cpu'))
      .map(readCpu);
    const repeated = firstDuplicate(listed.map((cpu) => cpu.id));
    if (repeated !== undefined) throw invalid(`CPU ${repeated} appears twice.`);
    return { id, listed, memoryKiB: readMemoryKiB(cell), pages: readPages(cell) };
  });
}

function readCpu(cpu: XmlElement): Cpu {
  const id = wholeNumber(attributeOf(cpu, 'id') ?? '', '<cpu id>', MAX_CPU_ID);
  const text = attributeOf(cpu, 'siblings');
  if (!text) return { id, siblings: null };
  const siblings = within(`siblings of CPU ${id}`, () => parseCpuSet(text));
  if (siblings.length > MAX_THREADS_PER_CORE) {
    throw invalid(`CPU ${id} has more than ${MAX_THREADS_PER_CORE} siblings.`);
  }
  return { id, siblings };
}

function readMemoryKiB(cell: XmlElement): number | null {
  const [memory, second] = elementsAt(cell, 'memory');
  if (second) throw invalid('<memory> appears twice.');
  return memory ? wholeNumber(textOf(memory), '<memory>') * kibPerUnit(memory) : null;
}

function readPages(cell: XmlElement): Record<number, number> {
  const pages: Record<number, number> = {};
  for (const pool of elementsAt(cell, 'pages')) {
    const sizeKiB = wholeNumber(attributeOf(pool, 'size') ?? '', '<pages size>') * kibPerUnit(pool);
    if (sizeKiB in pages) throw invalid(`Pages of ${sizeKiB} KiB appear twice.`);
    pages[sizeKiB] = wholeNumber(textOf(pool), '<pages>');
  }
  return pages;
}

export function kibPerUnit(element: XmlElement): number {
  const unit = attributeOf(element, 'unit') ?? 'KiB';
  const factor = ownValue(KIB_PER_UNIT, unit);
  if (!factor) throw invalid(`The unit ${quote(unit)} is not KiB, MiB or GiB.`);
  return factor;
}

function coresOf(cpus: Cpu[]): number[][] {
  const online = new Set(idsOf(cpus));
  // Siblings may name threads that are offline.
  const cores = groupBy(cpus, (cpu) =>
    formatCpuSet(cpu.siblings?.filter((id) => online.has(id)) ?? []),
  );
  for (const [siblings, threads] of cores) {
    const members = formatCpuSet(idsOf(threads));
    if (members === siblings) continue;
    throw invalid(`The siblings of CPU ${members} disagree with those of the other CPUs.`);
  }
  return sortCores(Array.from(cores.values(), idsOf));
}
