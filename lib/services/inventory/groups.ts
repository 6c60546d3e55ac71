import { type Group, groupSchema } from '@/lib/model/cluster';
import { parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { changeCluster } from '../store/cluster-change';
import { checkRevision, deleteUnused, saveAndAudit } from './catalog';
import { refuseIfBreaking, replaceByName, violationsAfter } from './guard';

export function saveGroup(
  actor: Actor,
  cluster: string,
  input: unknown,
  revision: number | null,
): Promise<Group> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const group = parseInput(groupSchema, input);
    const stored = await checkRevision(change, 'groups', group.name, revision);
    refuseIfBreaking(
      violationsAfter(
        change.state,
        (before) => ({ ...before, groups: replaceByName(before.groups, [group]) }),
        change.state.membersOf(group.name).keys(),
      ),
    );
    await saveAndAudit(change, 'groups', group, !stored);
    return group;
  });
}

export function deleteGroup(actor: Actor, cluster: string, name: string): Promise<void> {
  return changeCluster(actor, { name: cluster }, (change) =>
    deleteUnused(change, 'groups', name, (vm) => vm.group === name),
  );
}
