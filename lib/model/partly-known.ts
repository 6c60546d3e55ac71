import { range } from './collections';
import { formatCpuSet } from './cpu-set';
import type { Host, HostInput } from './host';
import { shapeOf } from './shape';
import type { Vm } from './vm';

export interface HostTotals {
  dedicatedCpus: number;
  sharedCpus: number;
  memoryMiB: number;
}

type Layout = Pick<HostInput, 'known' | 'cells' | 'dedicatedSet' | 'sharedSet'>;

/** One stand-in cell that adds up to the totals. Its CPU numbers mean nothing. */
export function layoutFromTotals({ dedicatedCpus, sharedCpus, memoryMiB }: HostTotals): Layout {
  const cpus = range(0, dedicatedCpus + sharedCpus);
  return {
    known: 'totals',
    cells: [{ id: 0, cores: cpus.map((cpu) => [cpu]), memoryMiB }],
    dedicatedSet: formatCpuSet(cpus.slice(0, dedicatedCpus)),
    sharedSet: formatCpuSet(cpus.slice(dedicatedCpus)),
  };
}

export function hasKnownLayout({ known }: Pick<Host, 'known'>): boolean {
  return known === 'all' || known === 'layout';
}

/** `hosts`, each with `known` saying whether the nodes of all its NUMA guests are known. */
export function withPinsKnown(hosts: Host[], vms: Iterable<Vm>): Host[] {
  const inDoubt = new Set<string>();
  for (const { placement, flavor } of vms) {
    if (placement && placement.cells.length < shapeOf(flavor).cells.length) {
      inDoubt.add(placement.host);
    }
  }
  return hosts.map((host) =>
    hasKnownLayout(host) ? { ...host, known: inDoubt.has(host.name) ? 'layout' : 'all' } : host,
  );
}
