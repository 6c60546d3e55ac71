import { type CpuRatios, ratiosByHost } from '@/lib/capacity/cpu-ratios';
import { type CapacityReport, capacityReport } from '@/lib/capacity/report';
import {
  describeCapacity,
  describeLimits,
  describePools,
  describeRatio,
  describeSlots,
  describeUse,
} from '@/lib/capacity/report-words';
import { count } from '@/lib/model/words';
import { printJson, printTable } from './io';
import { loadState } from './offline';

export function capacityCommand(path: string, options: { hosts?: boolean; json?: boolean }): void {
  const state = loadState(path);
  const report = capacityReport(state);
  const hosts = options.hosts ? ratiosByHost(state) : undefined;
  if (options.json) {
    printJson({ ...report, ratios: { ...report.ratios, hosts } });
    return;
  }
  console.log(describeCapacity(report));
  if (report.hosts.all === 0) return;
  printResources(report);
  printFlavors(report);
  printRatios('Cluster and aggregates', [report.ratios.cluster, ...report.ratios.aggregates]);
  if (hosts) printRatios('Host', hosts);
}

function printResources({ hosts, resources, stranded }: CapacityReport): void {
  console.log(`\nAllocated on ${count(hosts.open, 'enabled host')} of known size`);
  printTable(
    resources.map((use) => [use.label, use.capacity + use.used > 0 ? describeUse(use) : 'none']),
  );
  if (stranded) console.log(`  Stranded: ${describePools(stranded)}`);
}

function printFlavors({ flavors }: CapacityReport): void {
  console.log('\nRoom left, one flavor at a time');
  printColumns([
    ['Flavor', 'Slots', 'Limited by'],
    ...flavors.map((each): Row => [each.name, describeSlots(each), describeLimits(each)]),
  ]);
}

function printRatios(heading: string, rows: CpuRatios[]): void {
  console.log();
  printColumns([
    [heading, 'Global ratio', 'Extreme ratio'],
    ...rows.map(
      (row): Row => [row.name, describeRatio(row, 'global'), describeRatio(row, 'extreme')],
    ),
  ]);
}

type Row = [name: string, figure: string, words: string];

function printColumns(rows: Row[]): void {
  const width = (column: 0 | 1) =>
    rows.reduce((most, row) => Math.max(most, row[column].length), 0);
  const [nameWidth, figureWidth] = [width(0), width(1)];
  for (const [name, figure, words] of rows)
    console.log(`  ${name.padEnd(nameWidth)}  ${figure.padStart(figureWidth)}  ${words}`);
}
