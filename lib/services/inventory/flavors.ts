import { HeadroomError, parseInput } from '@/lib/model/errors';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import type { Actor } from '@/lib/model/user';
import { reviewFlavor } from '@/lib/scheduler/review-flavor';
import { changeCluster } from '../store/cluster-change';
import { checkRevision, deleteUnused, saveAndAudit } from './catalog';

/** Each VM has its own copy of its flavor, so no edit here can break one. */
export function saveFlavor(
  actor: Actor,
  cluster: string,
  input: unknown,
  form: { revision: number | null; confirmed?: boolean },
): Promise<Flavor> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const flavor = parseInput(flavorSchema, input);
    const stored = await checkRevision(change, 'flavors', flavor.name, form.revision);
    const warnings = reviewFlavor(change.state, flavor);
    if (warnings.length > 0 && !form.confirmed) {
      throw new HeadroomError(
        'unconfirmed',
        'Check these extra specs for typing slips.',
        'extraSpecs',
        warnings,
      );
    }
    await saveAndAudit(change, 'flavors', flavor, !stored);
    return flavor;
  });
}

export function deleteFlavor(actor: Actor, cluster: string, name: string): Promise<void> {
  return changeCluster(actor, { name: cluster }, (change) =>
    deleteUnused(change, 'flavors', name, (vm) => vm.flavor.name === name),
  );
}
