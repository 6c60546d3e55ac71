import { canonicalJson } from '@/lib/model/collections';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import type { Goal } from '@/lib/planner/plan';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { changeCluster } from '../store/cluster-change';
import { storeNewVm } from '../vms/lifecycle';
import { resolveSubject, type Subject } from '../vms/subject';
import { asJson } from './solve';

/** Asks for a plan that lets a VM start, and gives its id. A new VM is created, stopped. */
export function makeRoom(actor: Actor, cluster: string, subject: Subject): Promise<string> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const asked = await resolveSubject(change, subject);
    const vm = change.state.vms.get(asked.id) ?? findTwin(change.state, asked) ?? asked;
    if (vm === asked) await storeNewVm(change, vm);

    const goal: Goal = { kind: 'make-room', vmIds: [vm.id] };
    const title = `Make room for ${vm.name} (${vm.flavor.name})`;
    const { id } = await change.tx.plan.create({
      data: { clusterId: change.row.id, title, goal: asJson(goal), requestedBy: actor.email },
    });
    await change.audit('plan.create', title);
    await runtime().jobs.enqueue(change.tx, 'solve-plan', { planId: id });
    return id;
  });
}

/** Asking twice, as after going back a page, must not leave two VMs waiting. */
function findTwin(state: ClusterState, draft: Vm): Vm | undefined {
  const isTwin = (vm: Vm) =>
    vm.name === draft.name && canonicalJson({ ...vm, id: draft.id }) === canonicalJson(draft);
  return [...state.vms.values()].find(isTwin);
}
