import type { ClassUse } from '@/lib/capacity/allocation/class-use';
import { count, formatMiB } from '@/lib/model/words';
import { FoldedTable } from '../ui/Folded';
import { Badge } from '../ui/layout';

const MOST_VMS = 50;
const NO_DATA = 'no data';

const VERDICTS = {
  poor: { label: 'Poor use', tone: 'warn' },
  fine: { label: 'Good use', tone: 'good' },
  'no-data': { label: 'No data', tone: 'plain' },
  unused: { label: 'Unused', tone: 'plain' },
} as const;

const percent = (value: number) => `${Math.round(value)}%`;

export function UseBadge({ verdict }: Pick<ClassUse, 'verdict'>) {
  return <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].label}</Badge>;
}

export function describeUse({
  class: name,
  vms,
  cpuPercent,
  peakMemoryPercent,
  simulated,
}: ClassUse): string {
  if (vms.length === 0) return `No VM of class ${name} is running.`;
  const measured = vms.filter(({ use }) => use).length;
  const running = `${count(vms.length, 'VM')} of class ${name}`;
  if (cpuPercent === null) return `${running}, with no usage data.`;
  const memory =
    peakMemoryPercent === null ? '' : ` and at most ${percent(peakMemoryPercent)} of the memory`;
  const some = measured < vms.length ? ` Only ${measured} of them have data.` : '';
  return `${running} used ${percent(cpuPercent)} of the vCPUs on average${memory}.${some}${simulated ? ' The samples are simulated.' : ''}`;
}

export function UseEvidence({ use: { project, class: name, vms } }: { use: ClassUse }) {
  if (vms.length === 0) return null;
  const idlestFirst = vms.toSorted(
    (a, b) => (a.use?.cpuPercent ?? Infinity) - (b.use?.cpuPercent ?? Infinity),
  );
  const which = vms.length > MOST_VMS ? `The ${MOST_VMS} idlest VMs` : 'Each VM';
  return (
    <FoldedTable
      summary={`${which}, and the standard flavor that would do`}
      label={`Use of class ${name} by ${project}`}
      headers={['VM', 'Flavor', 'Mean CPU', 'Peak CPU', 'Peak memory', 'Days', 'Would do']}
      rows={idlestFirst.slice(0, MOST_VMS).map(evidenceRow)}
    />
  );
}

function evidenceRow({ name, flavor, use, wouldDo }: ClassUse['vms'][number]): string[] {
  if (!use) return [name, flavor, NO_DATA, NO_DATA, NO_DATA, '', ''];
  return [
    name,
    flavor,
    percent(use.cpuPercent),
    percent(use.peakCpuPercent),
    use.peakMemoryMiB === null ? NO_DATA : formatMiB(use.peakMemoryMiB),
    String(use.days),
    wouldDo ?? 'none',
  ];
}
