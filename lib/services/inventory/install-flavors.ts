import { type Consent, type Consequence, requireConsent } from '@/lib/model/consent';
import type { Flavor } from '@/lib/model/flavor';
import { BUILT_IN_CLASSES } from '@/lib/model/flavor-class';
import { proposedFlavorsAt, SHARES_PER_CPU, sharesPerCpuIn } from '@/lib/model/proposed-flavors';
import type { Actor } from '@/lib/model/user';
import { count, formatMiB } from '@/lib/model/words';
import { DEFAULT_SHARES, SHARES_RANGES, SHARES_SPEC } from '@/lib/scheduler/shares';
import { changeCluster } from '../store/cluster-change';
import type { LoadedCluster } from '../store/read-cluster';
import { flavorEdit } from './cloud-commands';
import { saveClasses } from './flavor-classes';
import { saveFlavor, withAccess } from './flavors';
import { effectOfEdit, replaceByName, stateAfter } from './guard';
import { cloudWrites } from './synced';

/** On this scale a standard vCPU weighs as much as a VM without shares, as it does in the proposal. */
const SHARES_PER_CPU_ON_V2 = (SHARES_PER_CPU * DEFAULT_SHARES[2]) / DEFAULT_SHARES[1];

/** Adds the proposed flavors that the cluster lacks, and gives their names. It may be repeated. */
export async function installProposedFlavors(
  actor: Actor,
  cluster: string,
  consent?: Consent,
): Promise<string[]> {
  const missing = await changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const { catalog, settings } = change.state;
    const flavorClasses = replaceByName(BUILT_IN_CLASSES, settings.flavorClasses);
    const withClasses = { ...catalog.cluster, settings: { ...settings, flavorClasses } };
    const prepared = { row: change.row, state: stateAfter(change.state, { cluster: withClasses }) };
    const flavors = missingFlavors(prepared).map((each) => withAccess(prepared, each, undefined));
    requireConsent(
      [
        ...creationInCloud(change, flavors),
        ...effectOfEdit(
          prepared,
          { flavors: [...catalog.flavors, ...flavors] },
          { mayBreakVms: true },
        ),
      ],
      consent,
    );
    await saveClasses(change, flavorClasses);
    return flavors;
  });
  for (const flavor of missing)
    await saveFlavor(actor, cluster, flavor, { revision: null, confirmed: true });
  return missing.map(({ name }) => name);
}

function missingFlavors(cluster: LoadedCluster): Flavor[] {
  return proposedFlavorsAt(scaleFor(cluster)).filter(
    ({ name }) => !cluster.state.flavors.has(name),
  );
}

/** The scale of the proposed flavors that are there already, if the hosts can take all on it. */
function scaleFor({ state }: LoadedCluster): number {
  const present = sharesPerCpuIn(state.catalog.flavors) ?? SHARES_PER_CPU;
  // Nova hands shares to libvirt as they are, and above 10000 the VM would fail to start.
  const isCapped =
    state.platform.runsNova && state.hosts.some(({ spec }) => spec.cgroupVersion !== 1);
  const isTooHigh = proposedFlavorsAt(present).some(
    ({ extraSpecs }) => Number(extraSpecs[SHARES_SPEC]) > SHARES_RANGES[2].max,
  );
  return isCapped && isTooHigh ? SHARES_PER_CPU_ON_V2 : present;
}

function creationInCloud(cluster: LoadedCluster, flavors: Flavor[]): Consequence[] {
  const lines = flavors.flatMap((flavor) => flavorEdit(undefined, flavor)?.lines ?? []);
  if (flavors.length === 0 || cloudWrites(cluster, { what: 'its flavors', lines }).length === 0)
    return [];
  const open = flavors.filter(({ projects }) => !projects).length;
  return [
    {
      summary: `This creates ${count(flavors.length, 'flavor')} in the cloud itself, ${open} of them public.`,
      details: flavors.map(
        ({ name, vcpus, memoryMiB, projects }) =>
          `${name}: ${count(vcpus, 'vCPU')} and ${formatMiB(memoryMiB)}, ${projects ? 'private' : 'public'}.`,
      ),
    },
  ];
}
