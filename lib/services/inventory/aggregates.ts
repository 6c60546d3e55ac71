import { type Aggregate, aggregateSchema } from '@/lib/model/cluster';
import { compareNames } from '@/lib/model/collections';
import { invalid, parseInput } from '@/lib/model/errors';
import { readDecimal, readInteger } from '@/lib/model/numbers';
import type { Actor } from '@/lib/model/user';
import { listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { changeCluster } from '../store/cluster-change';
import { checkRevision, deleteAndAudit, findItem, saveAndAudit } from './catalog';
import { aggregateEdit, deletion, differs, membershipChange } from './cloud-commands';
import { refuseIfBreaking, violationsAfter } from './guard';
import { changeThroughCloud, refuseSyncedEdit } from './synced';

export function saveAggregate(
  actor: Actor,
  cluster: string,
  input: unknown,
  revision: number | null,
): Promise<void> {
  return changeThroughCloud(actor, cluster, async (change) => {
    const parsed = parseInput(aggregateSchema, input);
    const aggregate = { ...parsed, hosts: [...new Set(parsed.hosts)].sort(compareNames) };
    const stored = await checkRevision(change, 'aggregates', aggregate.name, revision);
    checkHostsExist(change.state, aggregate.hosts, 'hosts');
    checkNumbers(aggregate);
    refuseBreaking(change.state, stored, aggregate);
    const edit = aggregateEdit(stored, aggregate);
    const onlyMembers = stored && !differs(stored, aggregate, ['metadata']);
    if (!onlyMembers || change.row.driver !== 'openstack') refuseSyncedEdit(change, edit);
    return {
      edit,
      write: (catalog) => catalog.changeMembers(aggregate, membershipChange(stored, aggregate)),
      store: (later) => saveAndAudit(later, 'aggregates', aggregate, !stored),
    };
  });
}

export function deleteAggregate(actor: Actor, cluster: string, name: string): Promise<void> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const stored = findItem(change, 'aggregates', name);
    refuseSyncedEdit(change, deletion('aggregate', stored));
    refuseBreaking(change.state, stored, undefined);
    await deleteAndAudit(change, 'aggregates', name);
  });
}

export function checkHostsExist(state: ClusterState, names: string[], field: string): void {
  const unknown = names.filter((name) => !state.findHost(name));
  if (unknown.length > 0)
    throw invalid(`The cluster has no host named ${listNames(unknown)}.`, field);
}

/** Nova silently ignores a number that it cannot read, and with it those of the other aggregates. */
function checkNumbers({ metadata }: Aggregate): void {
  for (const [key, text] of Object.entries(metadata)) {
    const refuse = (expected: string) =>
      invalid(`${key}: "${text}" is not ${expected}.`, 'metadata');
    const decimal = readDecimal(text) ?? Number.NaN;
    if (key.endsWith('_allocation_ratio') && !(decimal > 0 && decimal < Infinity))
      throw refuse('a number above 0');
    if (key.endsWith('_weight_multiplier') && !Number.isFinite(decimal)) throw refuse('a number');
    if (/^max_(\w+_per_host$|per_flavor:)/.test(key) && (readInteger(text) ?? -1) < 0)
      throw refuse('a whole number');
  }
}

function refuseBreaking(
  state: ClusterState,
  stored: Aggregate | undefined,
  edited: Aggregate | undefined,
): void {
  const others = state.catalog.aggregates.filter((aggregate) => aggregate.name !== stored?.name);
  const aggregates = edited ? [...others, edited] : others;
  const hosts = [...(stored?.hosts ?? []), ...(edited?.hosts ?? [])];
  refuseIfBreaking(violationsAfter(state, (before) => ({ ...before, aggregates }), hosts));
}
