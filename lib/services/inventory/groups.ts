import { type Group, groupSchema } from '@/lib/model/cluster';
import { parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { changeCluster } from '../store/cluster-change';
import { checkRevision, deleteUnused, findItem, saveAndAudit } from './catalog';
import { deletion, groupEdit } from './cloud-commands';
import { refuseIfBreaking, replaceByName, violationsAfter } from './guard';
import { refuseSyncedEdit } from './synced';

export function saveGroup(
  actor: Actor,
  cluster: string,
  input: unknown,
  revision: number | null,
): Promise<Group> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const entered = parseInput(groupSchema, input);
    const stored = await checkRevision(change, 'groups', entered.name, revision);
    const group = { ...stored, ...entered };
    refuseSyncedEdit(change, groupEdit(stored, group));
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
  return changeCluster(actor, { name: cluster }, (change) => {
    refuseSyncedEdit(change, deletion('server group', findItem(change, 'groups', name)));
    return deleteUnused(change, 'groups', name, (vm) => vm.group === name);
  });
}
