import type { Project } from '@/lib/model/cluster';
import { byName, pick, stated } from '@/lib/model/collections';
import type { Flavor } from '@/lib/model/flavor';
import type { Vm } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Meanwhile } from './meanwhile';

interface Named {
  name: string;
  cloudId?: string;
}

/** `reported`, but with the stored item wherever that was written after the read began. */
export function keepNewer<Item extends Named>(
  stored: Item[],
  reported: Item[],
  newer: ReadonlySet<string>,
): Item[] {
  return [
    ...reported.filter(({ name }) => !newer.has(name)),
    ...stored.filter(({ name }) => newer.has(name)),
  ];
}

/** The new name of each stored item that the cloud has renamed, by its old name. */
export function renames(stored: Named[], reported: Named[]): Map<string, string> {
  const names = new Map(reported.map(({ cloudId, name }) => [cloudId, name]));
  const renamed = new Map<string, string>();
  for (const { cloudId, name } of stored) {
    const now = cloudId === undefined ? name : (names.get(cloudId) ?? name);
    if (now !== name) renamed.set(name, now);
  }
  return renamed;
}

export function mergeFlavors(
  state: ClusterState,
  reported: Flavor[],
  { newer, catalogChanged }: Meanwhile,
): Flavor[] {
  const merged = reported.flatMap((flavor) => {
    const stored = state.flavors.get(flavor.name);
    if (stored) return withOwnFields(flavor, stored);
    // It may be one that was deleted here during the read. If not, the next sync brings it.
    return catalogChanged ? [] : flavor;
  });
  // Where the cloud has no flavors to write to, those made here live only here.
  const listed = byName(merged);
  const ours = state.catalog.flavors.filter(
    ({ name, cloudId }) => !state.platform.hasCatalog && !cloudId && !listed.has(name),
  );
  return keepNewer(state.catalog.flavors, [...merged, ...ours], newer.flavors);
}

function withOwnFields(reported: Flavor, stored: Flavor): Flavor {
  const { retired, followsClass } = stored;
  return {
    ...reported,
    class: stored.class,
    ...(retired && { retired }),
    ...(followsClass && { followsClass }),
  };
}

export function mergeProjects(
  state: ClusterState,
  reported: Project[],
  vms: Vm[],
  { newer }: Meanwhile,
): { projects: Project[]; reusedProjects: string[] } {
  const byCloudId = new Map(state.catalog.projects.map((project) => [project.cloudId, project]));
  const projects = new Map<string, Project>();
  const reusedProjects: string[] = [];
  for (const project of reported) {
    const namesake = state.projects.get(project.name);
    const isReused = namesake?.cloudId !== undefined && namesake.cloudId !== project.cloudId;
    if (isReused) reusedProjects.push(project.name);
    const same = project.cloudId === undefined ? undefined : byCloudId.get(project.cloudId);
    const stored = same ?? (isReused ? undefined : namesake);
    projects.set(project.name, stored ? withOwnTerms(project, stored, state) : project);
  }
  // Where the cloud has no projects, those made here live only here.
  for (const stored of state.catalog.projects) {
    const isOurs = !state.platform.hasCatalog && !projects.has(stored.name);
    if (isOurs || newer.projects.has(stored.name)) projects.set(stored.name, stored);
  }
  // A project that the cloud no longer lists stays for as long as it has a VM.
  for (const { project } of vms) {
    const stored = state.projects.get(project);
    if (stored && !projects.has(project)) projects.set(project, stored);
  }
  return { projects: [...projects.values()], reusedProjects };
}

function withOwnTerms(reported: Project, stored: Project, { platform }: ClusterState): Project {
  const { classes, endsOn } = stored;
  const { dedicatedCpus: _earlier, ...ours } = stored.quota;
  const { dedicatedCpus } = reported.quota;
  const quota = {
    ...ours,
    ...pick(reported.quota, platform.ownsQuotas),
    ...stated({ dedicatedCpus }),
  };
  return { ...reported, classes, endsOn, quota };
}
