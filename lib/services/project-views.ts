import type { Quota } from '@/lib/model/cluster';
import { compareNames } from '@/lib/model/collections';
import { notFound } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { priorityOf } from '@/lib/model/priority';
import type { Actor } from '@/lib/model/user';
import type { Priority, VmState } from '@/lib/model/vm';
import { runtime } from '@/lib/platform/runtime';
import { MILLI } from '@/lib/scheduler/entitlement';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { readCluster } from './store/read-cluster';

/* What reviewers and tenants see. These types have no field for a host, a pin or another project. */

export interface ProjectSummary {
  cluster: string;
  name: string;
  description: string;
  quota: Quota;
  used: Record<keyof Quota, number>;
}

/** Without extra specs, which can name aggregates and traits of hosts. */
export type FlavorView = Pick<Flavor, 'name' | 'class' | 'vcpus' | 'memoryMiB' | 'diskGiB'>;

export interface ProjectVm {
  id: string;
  name: string;
  state: VmState;
  priority: Priority | null;
  flavor: FlavorView;
}

export interface ProjectDetail extends ProjectSummary {
  simulated: boolean;
  changedAt: Date;
  vms: ProjectVm[];
  flavors: FlavorView[];
}

async function visibleProjects(actor: Actor): Promise<{ cluster: string; name: string }[]> {
  const rows = await runtime().db.project.findMany({
    where: actor.role === 'tenant' ? { members: { some: { userId: actor.id } } } : {},
    select: { name: true, cluster: { select: { name: true } } },
  });
  return rows.map(({ name, cluster }) => ({ name, cluster: cluster.name }));
}

export async function listProjects(actor: Actor): Promise<ProjectSummary[]> {
  const visible = await visibleProjects(actor);
  const summaries: ProjectSummary[] = [];
  for (const cluster of new Set(visible.map((project) => project.cluster))) {
    const { state } = await readCluster({ name: cluster });
    const names = visible.filter(
      (project) => project.cluster === cluster && state.projects.has(project.name),
    );
    summaries.push(...names.map(({ name }) => summarise(state, name)));
  }
  return summaries.sort((a, b) => compareNames(a.name, b.name));
}

/** A project that the actor may not see answers as if it did not exist. */
export async function viewProject(
  actor: Actor,
  cluster: string,
  name: string,
): Promise<ProjectDetail> {
  const visible = await visibleProjects(actor);
  if (!visible.some((project) => project.cluster === cluster && project.name === name)) {
    throw notFound('That project');
  }
  const { row, state } = await readCluster({ name: cluster });
  const vms = [...state.vms.values()].filter((vm) => vm.project === name);
  return {
    ...summarise(state, name),
    simulated: row.driver === 'simulated',
    changedAt: row.changedAt,
    vms: vms.map((vm) => ({
      id: vm.id,
      name: vm.name,
      state: vm.state,
      priority: priorityOf(vm),
      flavor: viewFlavor(vm.flavor),
    })),
    flavors: state.catalog.flavors.map(viewFlavor),
  };
}

export function summarise(state: ClusterState, name: string): ProjectSummary {
  const project = state.projects.get(name);
  if (!project) throw notFound('That project');
  const { milliUnits, ...used } = state.consumedBy(name);
  return {
    cluster: state.catalog.cluster.name,
    name,
    description: project.description,
    quota: project.quota,
    used: { ...used, entitlementUnits: milliUnits / MILLI },
  };
}

function viewFlavor({ name, class: flavorClass, vcpus, memoryMiB, diskGiB }: Flavor): FlavorView {
  return { name, class: flavorClass, vcpus, memoryMiB, diskGiB };
}
