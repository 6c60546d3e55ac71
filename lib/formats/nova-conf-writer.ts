import type { Host } from '@/lib/model/host';
import { type NovaOptions, OPTION_KEYS, OPTIONS, optionName } from './nova-conf/options';

// This runs in the browser too, so it must not import the file readers.

export interface CpuSplit {
  dedicatedSet: string;
  sharedSet: string;
  cpuRatio: number;
  priorityMix?: boolean;
}

const RESERVE_BESIDE_SETS =
  '# Nova does not start with both reserved_host_cpus and a CPU set.\n' +
  '# Set it to 0, and leave the reserved CPUs out of cpu_shared_set instead.\n';

/** Defaults are written too, since they differ between Nova's releases. */
export function writeNovaConf(host: Host): string {
  const reservedPages = host.cells.flatMap(({ id, pages }) =>
    pages
      .filter((pool) => pool.reserved > 0)
      .map(
        (pool) => `reserved_huge_pages = node:${id},size:${pool.sizeKiB},count:${pool.reserved}`,
      ),
  );
  const options: NovaOptions = {
    ...(host.isPinSet
      ? { vcpuPinSet: host.sharedSet }
      : { dedicatedSet: host.dedicatedSet, sharedSet: host.sharedSet }),
    priorityMix: host.priorityMix,
    cpuRatio: host.cpuRatio,
    ramRatio: host.ramRatio,
    diskRatio: host.diskRatio,
    reservedCpus: host.reservedCpus,
    reservedMemoryMiB: host.reservedMemoryMiB,
    reservedDiskMiB: host.reservedDiskGiB * 1024,
    unitsPerCore: host.unitsPerCore,
  };
  const hasSets = !host.isPinSet && (host.dedicatedSet !== '' || host.sharedSet !== '');
  const warning = hasSets && host.reservedCpus > 0 ? RESERVE_BESIDE_SETS : '';
  return warning + writeSections(options, reservedPages);
}

/** The lines that divide a host's CPUs. An empty set is written, to clear an earlier one. */
export function writeCpuSplit({
  dedicatedSet,
  sharedSet,
  cpuRatio,
  priorityMix,
}: CpuSplit): string {
  return writeSections({ dedicatedSet, sharedSet, cpuRatio, priorityMix }, []);
}

function writeSections(options: NovaOptions, reservedPages: string[]): string {
  const linesIn = (section: string) =>
    OPTION_KEYS.filter((key) => OPTIONS[key].sections[0] === section)
      .filter((key) => options[key] !== undefined)
      .map((key) => `${optionName(key)} = ${options[key]}`.trimEnd());
  const lines = [
    '[DEFAULT]',
    ...linesIn('DEFAULT'),
    ...reservedPages,
    '',
    '[compute]',
    ...linesIn('compute'),
  ];
  return `${lines.join('\n')}\n`;
}
