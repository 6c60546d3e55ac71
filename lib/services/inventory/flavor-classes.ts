import { conflict, notFound, parseInput, stale } from '@/lib/model/errors';
import {
  BUILT_IN_CLASSES,
  type FlavorClass,
  flavorClassSchema,
  useReviewSchema,
} from '@/lib/model/flavor-class';
import { PROPOSED_FLAVORS } from '@/lib/model/proposed-flavors';
import type { Actor } from '@/lib/model/user';
import { listNames } from '@/lib/model/words';
import { SHARES_SPEC } from '@/lib/scheduler/shares';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { saveFlavor } from './flavors';
import { replaceByName } from './guard';

/** `revision` is the cluster's `settingsRevision` when the form was opened, or null for a new class. */
export function saveClass(
  actor: Actor,
  cluster: string,
  input: unknown,
  revision: number | null,
): Promise<void> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const entered = parseInput(flavorClassSchema, input);
    const { flavorClasses } = change.state.settings;
    const isListed = flavorClasses.some(({ name }) => name === entered.name);
    if (revision === null && isListed)
      throw conflict(`The class name ${entered.name} is already taken.`, 'name');
    if (revision !== null && revision !== change.row.settingsRevision)
      throw stale(`Cluster ${cluster}`);
    const inPlace = flavorClasses.map((each) => (each.name === entered.name ? entered : each));
    await saveClasses(change, isListed ? inPlace : [...flavorClasses, entered]);
    await change.audit(
      'class.save',
      `Class ${entered.name} is ${entered.needsGrant ? 'granted on request' : 'open to all'}`,
    );
  });
}

export function deleteClass(actor: Actor, cluster: string, name: string): Promise<void> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const { catalog, settings } = change.state;
    const flavors = catalog.flavors
      .filter((flavor) => flavor.class === name)
      .map((flavor) => flavor.name);
    if (flavors.length > 0)
      throw conflict(`The class ${name} still has flavors: ${listNames(flavors)}.`);
    const rest = settings.flavorClasses.filter((each) => each.name !== name);
    if (rest.length === settings.flavorClasses.length) throw notFound(`The class ${name}`);
    await saveClasses(change, rest);
    const granted = catalog.projects.filter(({ classes }) => classes.includes(name));
    await change.saveItems(
      'projects',
      granted.map((project) => ({
        ...project,
        classes: project.classes.filter((each) => each !== name),
      })),
    );
    await change.audit('class.delete', `Deleted class ${name}`);
  });
}

function saveClasses(change: ClusterChange, flavorClasses: FlavorClass[]): Promise<void> {
  const { catalog, settings } = change.state;
  return change.saveCluster({ ...catalog.cluster, settings: { ...settings, flavorClasses } });
}

export function saveUseReview(
  actor: Actor,
  cluster: string,
  input: unknown,
  revision: number,
): Promise<void> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    if (revision !== change.row.settingsRevision) throw stale(`Cluster ${cluster}`);
    const { catalog, settings } = change.state;
    await change.saveCluster({
      ...catalog.cluster,
      settings: { ...settings, useReview: parseInput(useReviewSchema, input) },
    });
    await change.audit('cluster.use-review', 'Changed the thresholds of the use review');
  });
}

/** The largest of the proposed shares is 32768, and cgroup v2 takes at most 10000. */
const CGROUP_V2_DIVISOR = 4;

/** Adds the proposed flavors that the cluster lacks, and gives their names. It may be repeated. */
export async function installProposedFlavors(actor: Actor, cluster: string): Promise<string[]> {
  const { missing, divisor } = await changeCluster(actor, { name: cluster }, async (change) => {
    const { state, row } = change;
    await saveClasses(change, replaceByName(BUILT_IN_CLASSES, state.settings.flavorClasses));
    // A real Nova hands shares to libvirt as they are, and the VM would then fail to start.
    const isCapped =
      row.driver === 'openstack' && state.hosts.some(({ spec }) => spec.cgroupVersion === 2);
    return {
      missing: PROPOSED_FLAVORS.filter(({ name }) => !state.flavors.has(name)),
      divisor: isCapped ? CGROUP_V2_DIVISOR : 1,
    };
  });
  for (const flavor of missing) {
    const shares = String(Number(flavor.extraSpecs[SHARES_SPEC]) / divisor);
    await saveFlavor(
      actor,
      cluster,
      { ...flavor, extraSpecs: { [SHARES_SPEC]: shares } },
      { revision: null },
    );
  }
  return missing.map(({ name }) => name);
}
