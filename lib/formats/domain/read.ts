import { range } from '@/lib/model/collections';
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
  /** Those that are plugged in. */
  vcpus: number;
  /** The host CPUs of each vCPU. */
  vcpuPins: Record<number, string>;
  emulatorPin: string | null;
  /** The host nodes of each guest node. */
  memoryNodes: Record<number, string>;
  /** Null stands for the host's default size, and for all guest cells that no other entry names. */
  hugePages: { sizeKiB: number | null; guestCells: string | null }[];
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
  const enabled = enabledVcpus(domain);
  const [vcpu = {}] = elementsAt(domain, 'vcpu');
  // What <cputune> does not pin runs on the CPUs of <vcpu>.
  const usualPin = attributeOf(vcpu, 'cpuset') ? setOf(vcpu, 'cpuset') : null;
  const pins = setsByNumber(elementsAt(domain, 'cputune', 'vcpupin'), 'vcpu', 'cpuset');
  return {
    uuid: textAt('uuid')?.toLowerCase() ?? null,
    name,
    vcpus: enabled.length,
    vcpuPins: setsOf(enabled, (id) => pins[id] ?? usualPin),
    emulatorPin: emulator ? setOf(emulator, 'cpuset') : usualPin,
    memoryNodes: memoryNodesOf(domain),
    hugePages: elementsAt(domain, 'memoryBacking', 'hugepages').flatMap(pagesOf),
    priority: PRIORITIES.find((priority) => PARTITIONS[priority] === partition) ?? null,
  };
}

/** `virsh dumpxml --security-info` prints the passwords of a VM's consoles. */
export function withoutPasswords(xml: string): string {
  return xml.replace(/\spasswd\s*=\s*("[^"]*"|'[^']*')/g, '');
}

/** `<vcpu>` holds the most that the guest can have, some of which may not be plugged in. */
export function enabledVcpus(domain: XmlElement): number[] {
  const [vcpu = {}] = elementsAt(domain, 'vcpu');
  const most = wholeNumber(textOf(vcpu), '<vcpu>', MAX_CPU_ID);
  const listed = elementsAt(domain, 'vcpus', 'vcpu');
  if (listed.length === 0) {
    return range(0, wholeNumber(attributeOf(vcpu, 'current') ?? `${most}`, '<vcpu current>', most));
  }
  return listed
    .filter((each) => attributeOf(each, 'enabled') === 'yes')
    .map((each) => wholeNumber(attributeOf(each, 'id') ?? '', '<vcpu id>', MAX_CPU_ID));
}

/** `<memory>` binds each guest node that has no `<memnode>`. A preference binds nothing. */
function memoryNodesOf(domain: XmlElement): Record<number, string> {
  const binds = (element: XmlElement) => attributeOf(element, 'mode') !== 'preferred';
  const memnodes = elementsAt(domain, 'numatune', 'memnode');
  const named = setsByNumber(memnodes, 'cellid', 'nodeset');
  const bound = setsByNumber(memnodes.filter(binds), 'cellid', 'nodeset');
  const [memory] = elementsAt(domain, 'numatune', 'memory').filter(binds);
  const usual = memory && attributeOf(memory, 'nodeset') ? setOf(memory, 'nodeset') : null;
  const guestCells = range(0, Math.max(1, elementsAt(domain, 'cpu', 'numa', 'cell').length));
  return { ...setsOf(guestCells, (id) => (id in named ? null : usual)), ...bound };
}

function pagesOf(hugepages: XmlElement): DomainReport['hugePages'] {
  const pages = elementsAt(hugepages, 'page').map((page) => ({
    sizeKiB: wholeNumber(attributeOf(page, 'size') ?? '', '<page size>') * kibPerUnit(page),
    guestCells: attributeOf(page, 'nodeset') ? setOf(page, 'nodeset') : null,
  }));
  return pages.length > 0 ? pages : [{ sizeKiB: null, guestCells: null }];
}

function setsOf(ids: number[], setFor: (id: number) => string | null): Record<number, string> {
  const entries = ids.map((id) => [id, setFor(id)]);
  return Object.fromEntries(entries.filter(([, set]) => set !== null));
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
