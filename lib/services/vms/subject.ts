import { conflict } from '@/lib/model/errors';
import type { Vm } from '@/lib/model/vm';
import { requireAvailable } from '../operations/begin';
import type { ClusterChange } from '../store/cluster-change';
import { requireAdmitted } from './admit';
import { draftVm } from './draft';

/** The VM that a remedy is for: a stopped one, or one that is yet to be created. */
export type Subject = { vmId: string } | { newVm: unknown };

/** Gives the subject as a VM that is on no host. A new one is not stored. */
export async function resolveSubject(change: ClusterChange, subject: Subject): Promise<Vm> {
  if ('newVm' in subject) {
    const draft = draftVm(change.state, subject.newVm);
    requireAdmitted(change.state, draft);
    return draft;
  }
  const vm = change.state.vm(subject.vmId);
  await requireAvailable(change, 'start', vm);
  requireAdmitted(change.state, vm);
  const held = change.state.heldPlacement(vm);
  if (held) throw conflict(`${vm.name} already has its room on ${held.host}. Start it there.`);
  return { ...vm, placement: null };
}
