import { coreShareOf } from '@/lib/capacity/allocation/cpu-promise';
import { type HostKinds, hostKindsOf } from '@/lib/capacity/allocation/packing';
import { hostKinds } from '@/lib/capacity/what-if/hosts';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import type { Group } from '@/lib/model/cluster';
import type { ClusterView } from '@/lib/model/cluster-view';
import { groupBy, pick } from '@/lib/model/collections';
import type { Actor } from '@/lib/model/user';
import { classesOf } from '@/lib/scheduler/admission';
import { zonesOf } from '@/lib/scheduler/filters/zone';
import { newVm } from '@/lib/scheduler/request';
import { unmodelledForVms } from '@/lib/scheduler/unmodelled';
import { cloudPlatformOf, whyNoActions } from '../operations/driver-of';
import { type ProjectSummary, summarise } from '../project-views';
import { viewCluster } from '../store/read-cluster';
import { keptWith } from '../store/remember';

export async function getCluster(actor: Actor, name: string): Promise<ClusterView> {
  const { row, state } = await viewCluster(actor, name);
  const { cluster, ...catalog } = state.catalog;
  return {
    ...cluster,
    ...catalog,
    ...pick(row, [
      'driver',
      'actionsAllowed',
      'requiresApproval',
      'changedAt',
      'revision',
      'settingsRevision',
    ]),
    policy: state.policy,
    classes: classesOf(state),
    zones: keptWith('zones', state, () => [
      ...new Set(state.hosts.flatMap(({ profile }) => [...zonesOf(profile)])),
    ]),
    vmCount: state.vms.size,
    cloud: cloudPlatformOf({ row }),
    whyNoActions: whyNoActions({ row }),
  };
}

export async function exportSnapshot(actor: Actor, cluster: string): Promise<string> {
  return writeSnapshot((await viewCluster(actor, cluster)).state.toSnapshot());
}

export async function listProjectUse(actor: Actor, cluster: string): Promise<ProjectSummary[]> {
  const { state } = await viewCluster(actor, cluster);
  return state.catalog.projects.map(({ name }) => summarise(state, name));
}

export interface GroupSummary extends Group {
  hostCount: number;
  /** By name. */
  members: string[];
}

export async function listGroups(actor: Actor, cluster: string): Promise<GroupSummary[]> {
  const { state } = await viewCluster(actor, cluster);
  const members = groupBy(state.vms.values(), (vm) => vm.group);
  return state.catalog.groups.map((group) => ({
    ...group,
    hostCount: state.membersOf(group.name).size,
    members: members.get(group.name)?.map((vm) => vm.name) ?? [],
  }));
}

/** The part of a core that each vCPU is promised, by flavor. */
export async function listCoreShares(
  actor: Actor,
  cluster: string,
): Promise<Map<string, number | null>> {
  const { state } = await viewCluster(actor, cluster);
  return new Map(state.catalog.flavors.map((flavor) => [flavor.name, coreShareOf(flavor, state)]));
}

/** An empty host of each kind, on which the browser packs the flavor that is being edited. */
export async function sampleHosts(actor: Actor, cluster: string): Promise<HostKinds> {
  return hostKindsOf((await viewCluster(actor, cluster)).state);
}

/** What a what-if question can choose from, and which of Nova's filters its answer leaves out. */
export async function viewWhatIfTerms(actor: Actor, cluster: string) {
  const { state } = await viewCluster(actor, cluster);
  const newVms = state.catalog.flavors.map((flavor) => newVm('', flavor));
  return {
    kinds: hostKinds(state).map(({ like, label }) => ({ value: like, label })),
    unmodelled: unmodelledForVms(state, [...newVms, ...state.vms.values()]),
  };
}
