import type { Project } from '@/lib/model/cluster';
import type { Flavor } from '@/lib/model/flavor';
import { mayUseClass } from '@/lib/scheduler/admission';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

/* A cloud knows no classes. It enforces a grant as access to that class's private flavors. */

export function flavorAccessOf(
  state: ClusterState,
  project: Project,
): { allow: Flavor[]; deny: Flavor[] } {
  const following = state.catalog.flavors.filter(
    (flavor) => flavor.followsClass && flavor.projects,
  );
  const isAllowed = (flavor: Flavor) => mayUseClass(state, project, flavor.class);
  return {
    allow: following.filter(isAllowed),
    deny: following.filter((flavor) => !isAllowed(flavor)),
  };
}

/** The flavors whose lists of projects change once the cloud has been told. */
export function withAccess(state: ClusterState, project: Project): Flavor[] {
  const { allow, deny } = flavorAccessOf(state, project);
  const { name } = project;
  const lists = ({ projects }: Flavor) => projects?.includes(name);
  return [
    ...allow
      .filter((flavor) => !lists(flavor))
      .map((flavor) => ({ ...flavor, projects: [...(flavor.projects ?? []), name] })),
    ...deny
      .filter(lists)
      .map((flavor) => ({ ...flavor, projects: flavor.projects?.filter((each) => each !== name) })),
  ];
}

export function projectsGranted(state: ClusterState, flavorClass: string): string[] {
  return state.catalog.projects
    .filter((project) => mayUseClass(state, project, flavorClass))
    .map(({ name }) => name);
}
