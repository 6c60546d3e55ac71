import { randomUUID } from 'node:crypto';
import { conflict } from '@/lib/model/errors';
import type { Vm } from '@/lib/model/vm';
import { companionsOf, placeTogether } from '@/lib/scheduler/together';
import { beginOperation, type NewOperation } from '../operations/begin';
import type { ClusterChange } from '../store/cluster-change';

/**
 * Migrates a VM with all the members that its group has on its host now, since the cloud will take
 * those along whether a plan knew of them or not. Gives the id of the VM's own operation.
 */
export async function beginGroupMove(
  change: ClusterChange,
  vm: Vm,
  to: string,
  markOf: (member: Vm) => NewOperation['plan'],
): Promise<string> {
  const { state } = change;
  const seated = placeTogether(state, [vm, ...companionsOf(state, vm)], state.host(to));
  if (!seated) throw conflict(`The group ${vm.group} does not fit on ${to}, so nothing was sent.`);
  const leaderId = randomUUID();
  for (const { vm: member, placement: target } of seated) {
    const group = { leaderId, isLeader: member === vm };
    await beginOperation(change, {
      kind: 'migrate',
      vm: member,
      target,
      group,
      plan: markOf(member),
    });
  }
  return leaderId;
}
