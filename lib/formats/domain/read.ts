import { formatCpuSet, MAX_CPU_ID, parseCpuSet } from '@/lib/model/cpu-set';
import { invalid } from '@/lib/model/errors';
import { PRIORITIES, type Priority } from '@/lib/model/vm';
import { PARTITIONS } from '../domain-xml';
import { within } from '../problems';
import { wholeNumber } from '../text/lines';
import { attributeOf, elementsAt, textOf, type XmlElement } from '../text/xml';
import { kibPerUnit } from '../topology/capabilities';

/** What `virsh dumpxml` says about where a VM runs. Sets are plain ranges. */
export interface DomainReport {
  uuid: string | null;
  name: string;
  vcpus: number;
  /** The host CPUs of each vCPU. */
  vcpuPins: Record<number, string>;
  emulatorPin: string | null;
  /** The host nodes of each guest node. */
  memoryNodes: Record<number, string>;
  /** Null for `guestCells` stands for all that no other entry names. */
  hugePages: { sizeKiB: number; guestCells: string | null }[];
  priority: Priority | null;
}

/** Undefined for XML of another kind. */
export function readDomain(document: XmlElement): DomainReport | undefined {
  const [domain, second] = elementsAt(document, 'domain');
  if (!domain) return undefined;
  if (second) throw invalid('The file describes more than one VM. Give each its own file.');
  const textAt = (...path: string[]) => elementsAt(domain, ...path).map(textOf)[0] || null;
  const name = textAt('name');
  if (!name) throw invalid('The <domain> has no <name>.');
  const [emulator] = elementsAt(domain, 'cputune', 'emulatorpin');
  const partition = textAt('resource', 'partition');
  return {
    uuid: textAt('uuid')?.toLowerCase() ?? null,
    name,
    vcpus: wholeNumber(textAt('vcpu') ?? '', '<vcpu>', MAX_CPU_ID),
    vcpuPins: setsByNumber(elementsAt(domain, 'cputune', 'vcpupin'), 'vcpu', 'cpuset'),
    emulatorPin: emulator ? setOf(emulator, 'cpuset') : null,
    memoryNodes: setsByNumber(elementsAt(domain, 'numatune', 'memnode'), 'cellid', 'nodeset'),
    hugePages: elementsAt(domain, 'memoryBacking', 'hugepages', 'page').map((page) => ({
      sizeKiB: wholeNumber(attributeOf(page, 'size') ?? '', '<page size>') * kibPerUnit(page),
      guestCells: attributeOf(page, 'nodeset') ? setOf(page, 'nodeset') : null,
    })),
    priority: PRIORITIES.find((priority) => PARTITIONS[priority] === partition) ?? null,
  };
}

function setsByNumber(elements: XmlElement[], key: string, set: string): Record<number, string> {
  const sets: Record<number, string> = {};
  for (const element of elements) {
    const number = wholeNumber(attributeOf(element, key) ?? '', key, MAX_CPU_ID);
    if (number in sets) throw invalid(`${key} ${number} is given a ${set} twice.`);
    sets[number] = setOf(element, set);
  }
  return sets;
}

function setOf(element: XmlElement, attribute: string): string {
  const members = within(attribute, () => parseCpuSet(attributeOf(element, attribute) ?? ''));
  if (members.length === 0) throw invalid(`A ${attribute} is missing or empty.`);
  return formatCpuSet(members);
}
