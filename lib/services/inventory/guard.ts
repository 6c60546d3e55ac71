import { HeadroomError } from '@/lib/model/errors';
import type { Snapshot } from '@/lib/model/snapshot';
import { count, listNames } from '@/lib/model/words';
import { describeShortage } from '@/lib/scheduler/policy';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { excerpt } from '@/lib/scheduler/state/excerpt';
import { addedViolations, type Violation } from '@/lib/scheduler/violations';

const MOST_DETAILS = 100;

export function describeViolations(violations: Violation[]): string[] {
  return violations
    .slice(0, MOST_DETAILS)
    .map(
      ({ vmName, host, shortages }) =>
        `${vmName} on ${host}: ${shortages.map(describeShortage).join(' ')}`,
    );
}

export function nameViolators(violations: Violation[]): string {
  return `${count(violations.length, 'VM')}: ${listNames(violations.map((each) => each.vmName))}`;
}

/** The VMs that an edit would break. Only `hostNames` are looked at, or all hosts if none are given. */
export function violationsAfter(
  state: ClusterState,
  edit: (before: Snapshot) => Snapshot,
  hostNames?: Iterable<string>,
): Violation[] {
  const before = hostNames ? excerpt(state, hostNames) : state.toSnapshot();
  return addedViolations(
    hostNames ? new ClusterState(before) : state,
    new ClusterState(edit(before)),
  );
}

export function refuseIfBreaking(violations: Violation[]): void {
  if (violations.length === 0) return;
  const message = `This change would break ${nameViolators(violations)}. Nothing was saved.`;
  throw new HeadroomError('conflict', message, undefined, describeViolations(violations));
}

export function replaceByName<Item extends { name: string }>(
  items: Item[],
  changed: Item[],
): Item[] {
  const names = new Set(changed.map((item) => item.name));
  return [...items.filter((item) => !names.has(item.name)), ...changed];
}
