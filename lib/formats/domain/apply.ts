import { byName, groupBy } from '@/lib/model/collections';
import { parseCpuSet } from '@/lib/model/cpu-set';
import { domainKeyOf, type ImportedDomain } from '@/lib/model/domain';
import { attempt, invalid } from '@/lib/model/errors';
import type { Host } from '@/lib/model/host';
import { SMALL_PAGE_KIB } from '@/lib/model/layout';
import { hasKnownLayout } from '@/lib/model/partly-known';
import { priorityOf } from '@/lib/model/priority';
import { requirementsOf } from '@/lib/model/requirements';
import type { Snapshot } from '@/lib/model/snapshot';
import type { CellPlacement, Vm } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import { checkPlacement } from '../snapshot/check';
import type { DomainReport } from './read';

export interface DomainFile {
  file: string;
  domain: DomainReport;
  xml: string;
  /** The host that the file is from, where its folder says. */
  host: string | null;
}

/**
 * Gives each VM that a file names its pins, emulator thread and priority. VMs come and go while
 * files are collected, so a file that no longer fits is left out with a note.
 */
export function applyDomains(
  { hosts, vms }: Pick<Snapshot, 'hosts' | 'vms'>,
  files: DomainFile[],
  options: { keepsPins: boolean },
  notes: string[],
): { vms: Vm[]; domains: ImportedDomain[] } {
  if (files.length === 0) return { vms, domains: [] };
  const hostsByName = byName(hosts);
  const byUuid = groupBy(vms, (vm) => (vm.cloudId ?? vm.id).toLowerCase());
  const byVmName = groupBy(vms, (vm) => vm.name);
  const changed = new Map<string, Vm>();
  const domains = new Map<string, ImportedDomain>();
  const strangers: string[] = [];
  for (const source of files) {
    const { uuid, name } = source.domain;
    const [vm, namesake] = (uuid ? byUuid.get(uuid) : byVmName.get(name)) ?? [];
    if (!vm || namesake) {
      strangers.push(source.file);
      continue;
    }
    const host = hostsByName.get(vm.placement?.host ?? '');
    const result = attempt(() => withDomain(vm, host, source, options.keepsPins));
    if (result.error) {
      notes.push(`${source.file} is left out. ${result.error.message}`);
      continue;
    }
    changed.set(vm.id, result.value);
    domains.set(vm.id, { vmId: vm.id, describes: domainKeyOf(result.value), xml: source.xml });
  }
  if (strangers.length > 0) {
    notes.push(
      `Left out ${count(strangers.length, 'file')} of virsh dumpxml that did not match exactly one VM of the cluster: ${listNames(strangers, 3)}.`,
    );
  }
  return { vms: vms.map((vm) => changed.get(vm.id) ?? vm), domains: [...domains.values()] };
}

function withDomain(vm: Vm, host: Host | undefined, source: DomainFile, keepsPins: boolean): Vm {
  const { domain } = source;
  if (vm.flavor.standIn) throw invalid(`The flavor of ${vm.name} is unknown.`);
  if (vm.claim) throw invalid(`${vm.name} is being started or moved.`);
  if (!host || (source.host && source.host !== host.name)) {
    throw invalid(`${vm.name} is on ${host?.name ?? 'no host'} now.`);
  }
  if (domain.vcpus !== vm.flavor.vcpus) {
    throw invalid(`It has ${count(domain.vcpus, 'vCPU')}, but ${vm.name} has ${vm.flavor.vcpus}.`);
  }
  const placement = { host: host.name, cells: cellsOf(vm, host, domain) };
  checkPlacement(placement, requirementsOf(vm), host);
  const reported = vm.placement?.cells ?? [];
  if (keepsPins && reported.length > 0 && seatsOf(reported) !== seatsOf(placement.cells)) {
    throw invalid(`The cloud reports other pins for ${vm.name}.`);
  }
  const isNews = domain.priority !== null && domain.priority !== priorityOf(vm);
  return { ...vm, placement, priority: isNews ? domain.priority : vm.priority };
}

function seatsOf(cells: CellPlacement[]): string {
  return JSON.stringify(cells.map(({ cell, pins }) => [cell, pins]));
}

function cellsOf(vm: Vm, host: Host, domain: DomainReport): CellPlacement[] {
  const shape = requirementsOf(vm);
  return shape.cells.map(({ pinnedVcpus }, index) => {
    const pins = pinnedVcpus.map((vcpu) =>
      onlyMember(domain.vcpuPins[vcpu], `vCPU ${vcpu}`, 'CPU'),
    );
    const holdsEmulator = index === 0 && shape.emulatorPolicy === 'isolate';
    const nodes = domain.memoryNodes[index] ?? nodeOfCpu(host, pins[0]);
    return {
      cell: onlyMember(nodes, `guest node ${index}`, 'NUMA node'),
      pins,
      ...(holdsEmulator && { emulatorCpu: onlyMember(domain.emulatorPin, 'the emulator', 'CPU') }),
      ...(shape.pageRequest !== null && { pageSizeKiB: pageSizeOf(domain, index) }),
    };
  });
}

function onlyMember(set: string | null | undefined, subject: string, kind: string): number {
  const [member, second] = parseCpuSet(set ?? '');
  if (member !== undefined && second === undefined) return member;
  throw invalid(`It does not bind ${subject} to one ${kind}, as the flavor demands.`);
}

function nodeOfCpu(host: Host, cpu: number | undefined): string | undefined {
  if (cpu === undefined || !hasKnownLayout(host)) return undefined;
  return host.cells.find(({ cores }) => cores.flat().includes(cpu))?.id.toString();
}

function pageSizeOf({ hugePages }: DomainReport, guestCell: number): number {
  const own = hugePages.find(({ guestCells }) => parseCpuSet(guestCells ?? '').includes(guestCell));
  const pages = own ?? hugePages.find(({ guestCells }) => !guestCells);
  if (pages?.sizeKiB === null) throw invalid('It does not say how large its huge pages are.');
  return pages?.sizeKiB ?? SMALL_PAGE_KIB;
}
