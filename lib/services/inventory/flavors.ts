import { HeadroomError, parseInput } from '@/lib/model/errors';
import { flavorSchema } from '@/lib/model/flavor';
import type { Actor } from '@/lib/model/user';
import { reviewFlavor } from '@/lib/scheduler/review-flavor';
import { isConnected } from '../operations/driver-of';
import { checkRevision, deleteAndAudit, requireUnused, saveAndAudit } from './catalog';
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
    // No form holds a flavor's id in the cloud, or who may use it.
    const flavor = { ...stored, ...entered };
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

export function deleteFlavor(actor: Actor, cluster: string, name: string): Promise<void> {
  return changeThroughCloud(actor, cluster, async (change) => {
    const flavor = requireUnused(change, 'flavors', name, (vm) => vm.flavor.name === name);
    return {
      edit: deletion('flavor', flavor),
      write: (catalog) => catalog.deleteFlavor(flavor),
      store: (later) => deleteAndAudit(later, 'flavors', name),
    };
  });
}
