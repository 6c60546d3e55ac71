import { groupBy, itemAt } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import type { Host } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import type { Snapshot } from '@/lib/model/snapshot';
import { count, formatMiB } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/** Adds empty, enabled hosts with the hardware, settings and aggregates of the host `like`. */
export function withHostsLike(snapshot: Snapshot, like: string, amount: number): Snapshot {
  const model = snapshot.hosts.find(({ name }) => name === like);
  if (!model) throw invalid(`There is no host named ${like}.`, 'like');
  if (model.known === 'name') throw invalid(`The size of ${like} is not known.`, 'like');
  const known = hasKnownLayout(model) ? 'all' : model.known;
  const names = freeNames(snapshot.hosts, amount);
  const added = names.map((name): Host => ({ ...model, name, known, status: 'enabled' }));
  return {
    ...snapshot,
    hosts: [...snapshot.hosts, ...added],
    aggregates: snapshot.aggregates.map((aggregate) =>
      aggregate.hosts.includes(like)
        ? { ...aggregate, hosts: [...aggregate.hosts, ...names] }
        : aggregate,
    ),
  };
}

/** The hosts must hold no VM. */
export function withoutHosts(snapshot: Snapshot, names: ReadonlySet<string>): Snapshot {
  return {
    ...snapshot,
    hosts: snapshot.hosts.filter(({ name }) => !names.has(name)),
    aggregates: snapshot.aggregates.map((aggregate) => ({
      ...aggregate,
      hosts: aggregate.hosts.filter((name) => !names.has(name)),
    })),
    usage: snapshot.usage.filter(({ host }) => !names.has(host)),
  };
}

/** One host for each kind that the cluster has. */
export function hostKinds(state: ClusterState): { like: string; label: string }[] {
  return hostsByKind(state).map((alike) => {
    const host = itemAt(alike, 0);
    return { like: host.name, label: `${host.name} · ${describeHost(host)}` };
  });
}

export function hostsByKind(state: ClusterState): HostState[][] {
  const sized = state.hosts.filter(({ spec }) => spec.known !== 'name');
  return [...groupBy(sized, kindOf).values()];
}

export function describeHost({ total, cells, profile }: HostState): string {
  const parts = [
    total.dedicatedCpus > 0 && count(total.dedicatedCpus, 'dedicated CPU'),
    total.sharedVcpus > 0 && count(total.sharedVcpus, 'shared CPU'),
    formatMiB(total.memoryMiB),
    count(cells.length, 'node'),
    ...profile.aggregates.map(({ name }) => `in ${name}`),
  ];
  return parts.filter(Boolean).join(', ');
}

function kindOf(host: HostState): string {
  const { cpuRatio, ramRatio, traits, resources } = host.spec;
  return JSON.stringify([describeHost(host), cpuRatio, ramRatio, traits, resources]);
}

function freeNames(hosts: Host[], amount: number): string[] {
  const taken = new Set(hosts.map(({ name }) => name));
  const names: string[] = [];
  for (let number = 1; names.length < amount; number++) {
    const name = `new-${String(number).padStart(2, '0')}`;
    if (!taken.has(name)) names.push(name);
  }
  return names;
}
