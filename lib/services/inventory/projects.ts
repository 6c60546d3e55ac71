import { z } from 'zod';
import { type Project, projectSchema } from '@/lib/model/cluster';
import { invalid, parseInput } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import type { Actor } from '@/lib/model/user';
import { listNames } from '@/lib/model/words';
import { runtime } from '@/lib/platform/runtime';
import { requireAdmin } from '../access';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { checkRevision, deleteUnused, findItem, saveAndAudit } from './catalog';
import { deletion, projectEdit } from './cloud-commands';
import { refuseSyncedEdit } from './synced';

const inputSchema = projectSchema.extend({
  /** By email address. */
  members: z.array(labelSchema.toLowerCase()).default([]),
});

/** A quota below current use is allowed: it stops new starts, and running VMs stay. */
export function saveProject(
  actor: Actor,
  cluster: string,
  input: unknown,
  revision: number | null,
): Promise<Project> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const { members, ...entered } = parseInput(inputSchema, input);
    const stored = await checkRevision(change, 'projects', entered.name, revision);
    const project = { ...stored, ...entered };
    refuseSyncedEdit(change, projectEdit(change.state.settings.platform, stored, project));
    await saveAndAudit(change, 'projects', project, !stored);
    await setMembers(change, project.name, members);
    return project;
  });
}

export async function listMembers(
  actor: Actor,
  cluster: string,
  project: string,
): Promise<string[]> {
  requireAdmin(actor);
  const users = await runtime().db.user.findMany({
    where: { memberships: { some: { project: { name: project, cluster: { name: cluster } } } } },
    orderBy: { email: 'asc' },
  });
  return users.map((user) => user.email);
}

export function deleteProject(actor: Actor, cluster: string, name: string): Promise<void> {
  return changeCluster(actor, { name: cluster }, (change) => {
    refuseSyncedEdit(change, deletion('project', findItem(change, 'projects', name)));
    return deleteUnused(change, 'projects', name, (vm) => vm.project === name);
  });
}

async function setMembers(
  { tx, row }: ClusterChange,
  projectName: string,
  emails: string[],
): Promise<void> {
  const users = await tx.user.findMany({ where: { email: { in: emails } } });
  const unknown = emails.filter((email) => !users.some((user) => user.email === email));
  if (unknown.length > 0) throw invalid(`There is no user ${listNames(unknown)}.`, 'members');
  const project = { clusterId: row.id, projectName };
  await tx.projectMember.deleteMany({ where: project });
  await tx.projectMember.createMany({
    data: users.map((user) => ({ ...project, userId: user.id })),
  });
}
