import type { CapacityReport } from '@/lib/capacity/report';
import { type Comparison, describeComparison, type Outcome } from '@/lib/capacity/what-if/compare';
import { compareNames, range } from '@/lib/model/collections';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { LineFigure } from '../ui/LineFigure';
import { Section, TableFrame, TableHead } from '../ui/layout';
import { Notice } from '../ui/Notice';

const CHART_POINTS = 25;

interface Measure<Source = Outcome> {
  label: string;
  /** Undefined where the cluster has no such figure. */
  read(source: Source): number | undefined;
  format?(value: number): string;
}

const OF_A_REPORT: Measure<CapacityReport>[] = [
  { label: 'Hosts that take VMs', read: ({ hosts }) => hosts.open },
  { label: 'VMs on hosts', read: ({ vms }) => vms },
  { label: 'Stranded dedicated CPUs', read: ({ stranded }) => stranded?.dedicatedCpus },
  { label: 'Stranded shared vCPUs', read: ({ stranded }) => stranded?.sharedVcpus },
  { label: 'Stranded memory', read: ({ stranded }) => stranded?.memoryMiB, format: formatMiB },
  { label: 'Fragmentation (%)', read: ({ score }) => Math.round(score.fragmentation) },
];

const measuresOf = (time: 'before' | 'after'): Measure[] =>
  OF_A_REPORT.map((measure) => ({ ...measure, read: (outcome) => measure.read(outcome[time]) }));

const NOW: Measure[] = [
  { label: 'VMs on no host', read: ({ homeless }) => homeless },
  ...measuresOf('before'),
];
const AFTER: Measure[] = [
  { label: 'Starts refused', read: ({ refusedAt }) => refusedAt.length },
  { label: 'Spot VMs evicted', read: ({ evicted }) => evicted },
  ...measuresOf('after').slice(1),
];

export function ComparisonView({ comparison }: { comparison: Comparison }) {
  return (
    <>
      <Notice>{describeComparison(comparison)}</Notice>
      <div className="grid gap-6 lg:grid-cols-2">
        <SideBySide title="Now" measures={NOW} comparison={comparison} />
        <SideBySide title="After the churn" measures={AFTER} comparison={comparison} />
      </div>
      {comparison.starts > 0 && <RefusalChart comparison={comparison} />}
      <FlavorTable comparison={comparison} />
    </>
  );
}

function SideBySide(props: { title: string; measures: Measure[]; comparison: Comparison }) {
  const { title, measures, comparison } = props;
  return (
    <Section title={title}>
      <TableFrame label={title}>
        <TableHead headers={['Measure', 'Original', 'Copy', 'Difference']} />
        <tbody>
          {measures.map(({ label, read, format = formatNumber }) => {
            const [original, copy] = [read(comparison.original), read(comparison.copy)];
            const text = (value?: number) => (value === undefined ? 'no flavor' : format(value));
            const gain = original === undefined || copy === undefined ? 0 : copy - original;
            return (
              <tr key={label}>
                <td>{label}</td>
                <td>{text(original)}</td>
                <td>{text(copy)}</td>
                <td className={gain === 0 ? 'text-muted' : 'font-semibold'}>
                  {gain === 0 ? 'none' : `${gain > 0 ? '+' : ''}${format(gain)}`}
                </td>
              </tr>
            );
          })}
        </tbody>
      </TableFrame>
    </Section>
  );
}

function RefusalChart({ comparison: { starts, original, copy } }: { comparison: Comparison }) {
  const steps = new Set(
    range(0, CHART_POINTS + 1).map((n) => Math.round((n * starts) / CHART_POINTS)),
  );
  return (
    <Section title="Refusals as the churn goes on">
      <LineFigure
        title="Refusals as the churn goes on"
        xLabel="Starts asked for"
        yLabel="Starts refused"
        series={[
          { label: 'Original', colour: 'var(--color-muted)', dashes: '6 4' },
          { label: 'Copy', colour: 'var(--color-accent)' },
        ]}
        points={Array.from(steps, (x) => ({
          x,
          values: [original, copy].map(({ refusedAt }) => refusedAt.filter((at) => at <= x).length),
        }))}
      />
    </Section>
  );
}

function FlavorTable({ comparison: { asked, original, copy } }: { comparison: Comparison }) {
  const offered = [...original.before.flavors, ...copy.before.flavors].map(({ name }) => name);
  const names = [...new Set([...offered, ...asked.keys()])].sort(compareNames);
  if (names.length === 0) return null;
  const slots = (time: 'before' | 'after', flavor: string) => (outcome: Outcome) =>
    outcome[time].flavors.find(({ name }) => name === flavor)?.slots;

  function pair(read: (outcome: Outcome) => number | undefined) {
    const [there, here] = [original, copy].map(read);
    const text = (value?: number) => (value === undefined ? 'not offered' : formatNumber(value));
    return (
      <td className={here === there ? 'text-muted' : 'font-semibold'}>
        {text(there)} → {text(here)}
      </td>
    );
  }
  return (
    <Section title="By flavor" note="Each pair is the original → the copy.">
      <TableFrame label="By flavor">
        <TableHead headers={['Flavor', 'Slots now', 'Starts', 'Refused', 'Slots after']} />
        <tbody>
          {names.map((name) => (
            <tr key={name}>
              <td>{name}</td>
              {pair(slots('before', name))}
              <td>{formatNumber(asked.get(name) ?? 0)}</td>
              {pair(({ refused }) => refused.get(name) ?? 0)}
              {pair(slots('after', name))}
            </tr>
          ))}
        </tbody>
      </TableFrame>
    </Section>
  );
}
