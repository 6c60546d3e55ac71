import { sum } from '@/lib/model/collections';
import type { PlatformFacts } from '@/lib/model/platforms';
import type { Placement } from '@/lib/model/vm';
import { count, formatMiB, formatNumber, listNames } from '@/lib/model/words';
import type { Goal, Plan, Step } from '@/lib/planner/plan';
import { describeUncheckedSteps } from '@/lib/planner/review/answer';
import { describeOverload, firstOverloaded } from '@/lib/planner/review/overload';
import {
  describeBlocker,
  describeReason,
  describeShortfall,
  describeTrades,
  describeVerdict,
} from '@/lib/planner/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { describeUnmodelled, unmodelledForVms } from '@/lib/scheduler/unmodelled';
import type { RunState } from '../run/run-state';

export const MEASURES: Record<Goal['kind'], string> = {
  'make-room': 'Migrations',
  'hold-room': 'Migrations',
  drain: 'Migrations',
  evacuate: 'Migrations',
  defragment: 'Slots',
  consolidate: 'Empty hosts',
  balance: 'Spread',
};

const HEADINGS = ['Step', 'VM', 'Action', 'From', 'To', 'Memory', 'After', 'Why'];
const NUMERIC = new Set(['Step', 'Memory']);

/** The answer, a table of the steps, and what stands in the way. */
export function reportOf(state: ClusterState, goal: Goal, plan: Plan): string {
  const rows = plan.steps.map((step, index) => rowOf(state, step, index));
  const { emptyHosts = [] } = plan;
  const notes = notesOf(state, plan);
  if (emptyHosts.length > 0) notes.push(`Empty afterwards: ${listNames(emptyHosts, Infinity)}.`);
  const paragraphs = [[summaryOf(state, goal, plan)], aligned(rows), notes];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

export function summaryOf(state: ClusterState, goal: Goal, plan: Plan): string {
  const { steps, value, valueBefore } = plan;
  const moves = steps.filter((step) => step.kind === 'migrate');
  const memoryMiB = sum(moves, ({ vmId }) => state.vm(vmId).flavor.memoryMiB);
  const vms = steps.map(({ vmId }) => state.vm(vmId));
  const sentences = [
    moves.length > 0 &&
      `${count(moves.length, 'migration')}, with ${formatMiB(memoryMiB)} of memory.`,
    // The verdict on a balance states its own gain.
    valueBefore !== undefined &&
      (plan.verdict === 'optimal' || plan.verdict === 'feasible') &&
      goal.kind !== 'balance' &&
      `${MEASURES[goal.kind]}: ${formatNumber(valueBefore)} before, ${formatNumber(value)} after.`,
    describeVerdict(goal, plan),
    describeShortfall(plan),
    describeOverload(firstOverloaded(state, steps)),
    describeUnmodelled(unmodelledForVms(state, vms), 'a step'),
    describeUncheckedSteps(plan),
  ];
  return sentences.filter(Boolean).join(' ');
}

export function notesOf(state: ClusterState, plan: Plan): string[] {
  const { blockers, unavailableHosts, leftVmIds = [] } = plan;
  const notes = blockers.map(
    (blocker) =>
      `In the way: ${state.vm(blocker.vmId).name} on ${blocker.host}. ${describeBlocker(blocker)}`,
  );
  const blocked = new Set(blockers.map(({ vmId }) => vmId));
  const others = leftVmIds.filter((id) => !blocked.has(id)).map((id) => state.vm(id).name);
  if (others.length > 0) notes.push(`The plan does not move ${listNames(others)}.`);
  if (unavailableHosts.length > 0) {
    notes.push(`There is room on hosts that take no VMs: ${listNames(unavailableHosts)}.`);
  }
  return notes;
}

function rowOf(state: ClusterState, step: Step, index: number): string[] {
  const vm = state.vm(step.vmId);
  const reason = describeReason(step.reason, (id) => state.vm(id).name);
  return [
    String(index + 1),
    vm.name,
    `${step.cold ? 'migrate cold' : step.kind}${step.unchecked ? ' (unchecked)' : ''}`,
    step.from ? describePlace(step.from) : '',
    describePlace(step.to),
    formatMiB(vm.flavor.memoryMiB),
    step.waitsFor.map((earlier) => earlier + 1).join(','),
    `${reason} ${describeTrades(step) ?? ''}`,
  ];
}

function describePlace({ host, cells }: Placement): string {
  return cells.length === 0 ? host : `${host} node ${cells.map(({ cell }) => cell).join('+')}`;
}

function aligned(rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const table = [HEADINGS, ...rows];
  const pads = HEADINGS.map((heading, column) => {
    const width = Math.max(...table.map((row) => row[column]?.length ?? 0));
    return (cell = '') => (NUMERIC.has(heading) ? cell.padStart(width) : cell.padEnd(width));
  });
  return table.map((row) =>
    pads
      .map((pad, column) => pad(row[column]))
      .join('  ')
      .trimEnd(),
  );
}

/** Why a stored plan cannot be given as `openstack` commands, or null. */
export function whyNoScript(
  { runsNova, name }: PlatformFacts,
  { run, request }: { run: RunState; request: { goal: Goal } },
): string | null {
  if (!runsNova) return `A script is written for Nova, and this cluster is ${name}.`;
  if (request.goal.kind === 'evacuate')
    return 'A script could not make sure that the host is off, so an evacuation has none.';
  return run === 'new' ? null : 'The plan has begun. Plan again for a script of what is left.';
}
