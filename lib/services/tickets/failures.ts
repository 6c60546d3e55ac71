import { setImmediate as pause } from 'node:timers/promises';
import { causeOfFailure, type FailureCause, labelOfCause } from '@/lib/capacity/failure-cause';
import { cached, groupBy } from '@/lib/model/collections';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import type { FailedRequest } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { alikeLookup } from '@/lib/scheduler/alike';
import { readCluster, viewCluster } from '../store/read-cluster';
import { containing, matchingEveryWord } from '../store/search';
import { daysAgo } from '../usage/retention';

export const RECENT_DAYS = 30;
const MOST_LISTED = 1000;

/** Notes each server that found no host, with the cause as it looks so soon after. */
export async function recordFailures(clusterId: string, vms: Vm[]): Promise<void> {
  const { db } = runtime();
  const since = daysAgo(RECENT_DAYS, new Date());
  const failed = vms.filter(
    ({ fault, placement }) => fault && !placement && new Date(fault.at) >= since,
  );
  if (failed.length === 0) return;
  const recorded = await db.failedRequest.findMany({
    where: { clusterId, at: { gte: since } },
    select: { cloudId: true },
  });
  const known = new Set(recorded.map(({ cloudId }) => cloudId));
  const { state } = await readCluster({ id: clusterId });
  const keyOf = alikeLookup(state);
  const causes = new Map<unknown, FailureCause>();
  const data: FailedRequest[] = [];
  for (const vm of failed) {
    const { cloudId, fault, name, project, flavor } = vm;
    if (!cloudId || !fault || known.has(cloudId)) continue;
    // A script that retries makes hundreds alike.
    const alike = vm.group === null && /no valid host/i.test(fault.message) ? keyOf(vm) : vm;
    const cause = cached(causes, alike, () => causeOfFailure(state, vm));
    const { message, at, requestId = null } = fault;
    data.push({
      clusterId,
      cloudId,
      vmName: name,
      project,
      flavor: flavor.name,
      requestId,
      at: new Date(at),
      fault: message,
      ...cause,
    });
    await pause();
  }
  await db.failedRequest.createMany({ data, skipDuplicates: true });
}

export interface ListedFailure extends Omit<FailedRequest, 'clusterId'> {
  /** Null once the server has been deleted. */
  vmId: string | null;
}

export interface FailureGroup {
  cause: string;
  label: string;
  /** Newest first. */
  failures: ListedFailure[];
}

/** The recent failures to schedule, by cause, the commonest first. `more` were too many to list. */
export async function listFailures(
  actor: Actor,
  cluster: string,
  search = '',
): Promise<{ groups: FailureGroup[]; more: number }> {
  const { db } = runtime();
  const { row, state } = await viewCluster(actor, cluster);
  const where = {
    clusterId: row.id,
    at: { gte: daysAgo(RECENT_DAYS, new Date()) },
    ...matchingEveryWord(search, (word) =>
      containing(word, ['vmName', 'project', 'flavor', 'cloudId', 'requestId']),
    ),
  };
  const rows = await db.failedRequest.findMany({
    where,
    omit: { clusterId: true },
    orderBy: { at: 'desc' },
    take: MOST_LISTED,
  });
  const ids = new Map(
    [...state.vms.values()].filter(({ fault }) => fault).map(({ cloudId, id }) => [cloudId, id]),
  );
  const failures = rows.map((each) => ({ ...each, vmId: ids.get(each.cloudId) ?? null }));
  const groups = Array.from(
    groupBy(failures, ({ cause }) => cause),
    ([cause, alike]) => ({ cause, label: labelOfCause(cause), failures: alike }),
  );
  const all = rows.length < MOST_LISTED ? rows.length : await db.failedRequest.count({ where });
  return {
    groups: groups.sort((a, b) => b.failures.length - a.failures.length),
    more: all - rows.length,
  };
}

/** The commonest first. Unlike the list, it has no limit. */
export async function countFailures(
  clusterId: string,
  since: Date,
): Promise<{ label: string; failures: number }[]> {
  const causes = await runtime().db.failedRequest.groupBy({
    by: 'cause',
    where: { clusterId, at: { gte: since } },
    _count: true,
    orderBy: { _count: { cause: 'desc' } },
  });
  return causes.map(({ cause, _count }) => ({ label: labelOfCause(cause), failures: _count }));
}

/** Why a server found no host, as that looked when Headroom first saw it. */
export async function causeAtFirst(
  actor: Actor,
  cluster: string,
  vmId: string,
): Promise<FailureCause | null> {
  const { row, state } = await viewCluster(actor, cluster);
  const { cloudId = vmId } = state.vm(vmId);
  return runtime().db.failedRequest.findUnique({
    where: { clusterId_cloudId: { clusterId: row.id, cloudId } },
    select: { cause: true, reason: true },
  });
}
