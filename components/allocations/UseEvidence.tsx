import type { ClassUse } from '@/lib/capacity/allocation/class-use';
import { count, formatMiB } from '@/lib/model/words';
import { Badge, TableFrame, TableHead } from '../ui/layout';

const MOST_VMS = 50;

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
  return (
    <details>
      <summary className="cursor-pointer py-1 text-xs text-muted">
        {vms.length > MOST_VMS ? `The ${MOST_VMS} idlest VMs` : 'Each VM'}, and the standard flavor
        that would do
      </summary>
      <TableFrame label={`Use of class ${name} by ${project}`}>
        <TableHead
          headers={['VM', 'Flavor', 'Mean CPU', 'Peak CPU', 'Peak memory', 'Days', 'Would do']}
        />
        <tbody>
          {idlestFirst.slice(0, MOST_VMS).map(({ id, name: vmName, flavor, use, wouldDo }) => (
            <tr key={id}>
              <td>{vmName}</td>
              <td>{flavor}</td>
              {use ? (
                <>
                  <td>{percent(use.cpuPercent)}</td>
                  <td>{percent(use.peakCpuPercent)}</td>
                  <td>{use.peakMemoryMiB === null ? 'no data' : formatMiB(use.peakMemoryMiB)}</td>
                  <td>{use.days}</td>
                  <td>{wouldDo ?? 'none'}</td>
                </>
              ) : (
                <td colSpan={5} className="text-muted">
                  no data
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </TableFrame>
    </details>
  );
}
