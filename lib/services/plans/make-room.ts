import type { Actor } from '@/lib/model/user';
import type { Goal } from '@/lib/planner/plan';
import { runtime } from '@/lib/platform/runtime';
import { changeCluster } from '../store/cluster-change';
import { storeNewVm } from '../vms/lifecycle';
import { resolveSubject, type Subject } from '../vms/subject';
import { asJson } from './solve';

/** Asks for a plan that lets a VM start, and gives its id. A new VM is created, stopped. */
export function makeRoom(actor: Actor, cluster: string, subject: Subject): Promise<string> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const vm = await resolveSubject(change, subject);
    if ('newVm' in subject) await storeNewVm(change, vm);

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
