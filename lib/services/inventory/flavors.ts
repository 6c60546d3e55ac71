import { HeadroomError, invalid, parseInput } from '@/lib/model/errors';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import type { Actor } from '@/lib/model/user';
import { classOf } from '@/lib/scheduler/admission';
import { reviewFlavor } from '@/lib/scheduler/review-flavor';
import { projectsGranted } from '../allocations/flavor-access';
import { isConnected } from '../operations/driver-of';
import type { ClusterChange } from '../store/cluster-change';
import { checkRevision, deleteAndAudit, findItem, saveAndAudit } from './catalog';
import { deletion, flavorEdit } from './cloud-commands';
import { changeThroughCloud } from './synced';

/** Each VM has its own copy of its flavor, so no edit here can break one. */
export function saveFlavor(
  actor: Actor,
  cluster: string,
  input: unknown,
  form: { revision: number | null; confirmed?: boolean },
): Promise<void> {
  return changeThroughCloud(actor, cluster, async (change) => {
    const entered = parseInput(flavorSchema, input);
    const stored = await checkRevision(change, 'flavors', entered.name, form.revision);
    const flavor = withAccess(change, entered, stored);
    const edit = flavorEdit(stored, flavor);
    // A cloud's flavor may break our rules, and must be able to get a class all the same.
    const warnings = edit || !isConnected(change) ? reviewFlavor(change.state, flavor) : [];
    if (warnings.length > 0 && !form.confirmed) {
      throw new HeadroomError(
        'unconfirmed',
        'Check these extra specs for typing slips.',
        'extraSpecs',
        warnings,
      );
    }
    return {
      edit,
      write: (catalog) => catalog.saveFlavor(flavor),
      store: (later) => saveAndAudit(later, 'flavors', flavor, !stored),
    };
  });
}

/** Where the cloud can enforce a class's grants, the flavor is private there to those who have one. */
function withAccess(change: ClusterChange, entered: Flavor, stored: Flavor | undefined): Flavor {
  const { state, row } = change;
  const { projects, followsClass: _, cloudId: __, retired, ...rest } = entered;
  const flavor: Flavor = {
    ...rest,
    ...(retired && { retired }),
    ...(stored?.cloudId && { cloudId: stored.cloudId }),
  };
  const unknown = projects?.find(
    (name) => !state.projects.has(name) && !stored?.projects?.includes(name),
  );
  if (unknown) throw invalid(`The cluster has no project named ${unknown}.`, 'projects');
  if (projects && !entered.followsClass) return { ...flavor, projects };

  // Nova cannot turn a public flavor private, or a private one public.
  const isPrivateThere = stored
    ? stored.projects !== undefined
    : classOf(state, flavor.class).needsGrant;
  if (row.driver !== 'openstack' || !isPrivateThere) return flavor;
  return { ...flavor, projects: projectsGranted(state, flavor.class), followsClass: true };
}

/** A flavor that a VM uses is retired instead: it stays for that VM, and no new one can have it. */
export function deleteFlavor(actor: Actor, cluster: string, name: string): Promise<void> {
  return changeThroughCloud(actor, cluster, async (change) => {
    const flavor = findItem(change, 'flavors', name);
    if ([...change.state.vms.values()].some((vm) => vm.flavor.name === name)) {
      return { edit: null, write: async () => {}, store: (later) => retire(later, flavor) };
    }
    return {
      edit: deletion('flavor', flavor),
      write: (catalog) => catalog.deleteFlavor(flavor),
      store: (later) => deleteAndAudit(later, 'flavors', name),
    };
  });
}

async function retire(change: ClusterChange, flavor: Flavor): Promise<void> {
  await change.saveItems('flavors', [{ ...flavor, retired: true }]);
  await change.audit('flavor.retire', `Retired flavor ${flavor.name}`);
}
