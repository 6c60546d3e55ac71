import { type FitReport, fitReport } from '@/lib/capacity/fit-report';
import { describeFit, describeRemedy, describeSlots } from '@/lib/capacity/fit-words';
import { readFile } from '@/lib/formats/read-file';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { invalid, notFound } from '@/lib/model/errors';
import type { Priority, Vm } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import { checkPolicy, describeShortage, ruleLabel, weigherLabel } from '@/lib/scheduler/policy';
import { checkCreatable, newVm } from '@/lib/scheduler/request';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { loadFile, printJson, printTable } from './io';

interface ExplainOptions {
  flavor?: string;
  vm?: string;
  project?: string;
  group?: string;
  zone?: string;
  priority?: Priority;
  json?: boolean;
}

const ROWS = 5;

export function explainCommand(path: string, options: ExplainOptions): void {
  const reading = readFile(path, loadFile(path).bytes);
  if (reading.kind !== 'snapshot') throw invalid(`${path} is not a snapshot.`);
  const state = new ClusterState(reading.snapshot);
  checkPolicy(state.policy);
  const report = fitReport(state, options.vm ? findVm(state, options.vm) : draftVm(state, options));
  if (options.json) printJson({ fits: report.placement !== null, ...report });
  else printReport(report);
}

function findVm(state: ClusterState, idOrName: string): Vm {
  const byId = state.vms.get(idOrName);
  const [vm, another] = byId
    ? [byId]
    : [...state.vms.values()].filter(({ name }) => name === idOrName);
  if (!vm) throw notFound(`VM ${idOrName}`);
  if (another) throw invalid(`Several VMs are named ${idOrName}. Give an id, such as ${vm.id}.`);
  return vm;
}

function draftVm(state: ClusterState, options: ExplainOptions): Vm {
  const { project = '', group = null, zone = null, priority = null } = options;
  const flavor = state.flavors.get(options.flavor ?? '');
  if (!flavor)
    throw invalid(
      `Give --vm, or --flavor with one of ${listNames([...state.flavors.keys()], 40)}.`,
    );
  if (project && !state.projects.has(project)) throw notFound(`Project ${project}`);
  if (group && !state.groups.has(group)) throw notFound(`Group ${group}`);
  const vm = newVm('(new)', flavor, { project, group, zone, priority });
  checkCreatable(state, vm);
  return vm;
}

function printReport(report: FitReport): void {
  const { placement, clusterShortages, funnel, scores, refusals, remedies } = report;
  console.log(`${describeFit(report)} ${describeSlots(report)}`);
  for (const { cell, pins } of placement?.cells ?? []) {
    console.log(`  NUMA node ${cell}${pins.length > 0 ? `: CPUs ${formatCpuSet(pins)}` : ''}`);
  }
  for (const shortage of clusterShortages) console.log(`  ${describeShortage(shortage)}`);
  if (!placement && report.cloudAdmits)
    console.log('  The cloud would admit it: only policy refuses.');

  console.log('\nHosts left after each filter');
  printTable([
    ['All hosts', report.hostCount],
    ...funnel.map(({ rule, remaining }) => [ruleLabel(rule), remaining]),
  ]);

  if (scores.length > 0) {
    console.log('\nBest hosts');
    printTable([
      ['Host', 'Total', ...report.weighers.map(weigherLabel)],
      ...scores
        .slice(0, ROWS)
        .map(({ host, total, points }) => [
          host,
          ...[total, ...points].map((value) => value.toFixed(3)),
        ]),
    ]);
  }
  if (refusals.length > 0) console.log('\nNearest misses');
  for (const { hosts, shortages, curable } of refusals.slice(0, ROWS)) {
    const heading = `  ${listNames(hosts, 3)}${curable ? ' (curable by moves)' : ''}`;
    console.log([heading, ...shortages.map(describeShortage)].join('\n    '));
  }
  const hidden = refusals.slice(ROWS).flatMap((refusal) => refusal.hosts).length;
  if (hidden > 0) console.log(`  --json lists ${count(hidden, 'more host')}.`);
  if (remedies.length > 0)
    console.log(['\nWhat would help', ...remedies.map(describeRemedy)].join('\n  '));
}
