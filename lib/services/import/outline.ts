import { hasPinConflict } from '@/lib/capacity/fleet';
import { applyHostFiles } from '@/lib/formats/host-files';
import { expandHostNames } from '@/lib/formats/host-names';
import type { Reading } from '@/lib/formats/read-file';
import { invalid } from '@/lib/model/errors';
import type { Snapshot } from '@/lib/model/snapshot';
import { count, listNames } from '@/lib/model/words';
import { checkPolicy } from '@/lib/scheduler/policy';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { replaceByName } from '../inventory/guard';
import { refuseBreakingHosts } from '../inventory/hosts';

/** The cluster as an import would leave it. */
export interface Outline {
  after: Snapshot;
  notes: string[];
}

/** A snapshot is the whole picture: what it lacks is removed. */
export function outlineSnapshot(current: ClusterState, snapshot: Snapshot): Outline {
  if (snapshot.cluster.policy) checkPolicy(snapshot.cluster.policy);
  const after = {
    ...snapshot,
    cluster: { ...snapshot.cluster, name: current.catalog.cluster.name },
  };
  const conflicted = new ClusterState(after).hosts.filter(hasPinConflict).map((host) => host.name);
  if (conflicted.length === 0) return { after, notes: [] };
  const note =
    `Pins overlap or lie outside the dedicated set on ${count(conflicted.length, 'host')}: ` +
    `${listNames(conflicted)}. They load as they are, and the maps mark them.`;
  return { after, notes: [note] };
}

/** Host files add or update the named hosts, and leave the rest alone. */
export function outlineHosts(
  current: ClusterState,
  readings: Reading[],
  options: { hosts: string; memoryMiB: number | null },
): Outline {
  const names = expandHostNames(options.hosts);
  if (names.length === 0)
    throw invalid('Name the host, or hosts, that these files describe.', 'names');
  const built = names.map((name) => {
    const existing = current.findHost(name)?.spec ?? null;
    return applyHostFiles({ name, existing, readings, memoryMiB: options.memoryMiB });
  });
  const hosts = built.map(({ host }) => host);
  refuseBreakingHosts(current, hosts);
  const before = current.toSnapshot();
  return {
    after: { ...before, hosts: replaceByName(before.hosts, hosts) },
    notes: [...new Set(built.flatMap(({ notes }) => notes))],
  };
}
