import { z } from 'zod';
import { conflict } from '@/lib/model/errors';
import type { ProjectChange } from '../cloud';
import { parseReply, route } from '../http/replies';
import { listAll } from './api/paging';
import type { Session } from './api/session';
import { listAccess } from './read/flavors';

const NO_LIMIT = -1;
const DEFAULT_DOMAIN = 'default';

export async function saveProject(session: Session, change: ProjectChange): Promise<string> {
  const { project, setsQuota, allow, deny } = change;
  const id = project.cloudId ?? (await makeProject(session, change));
  if (setsQuota) {
    const { vms, vcpus, memoryMiB } = project.quota;
    // Without `force`, Nova refuses a limit below present use. Running VMs stay either way.
    const limits = {
      instances: vms ?? NO_LIMIT,
      cores: vcpus ?? NO_LIMIT,
      ram: memoryMiB ?? NO_LIMIT,
      force: true,
    };
    await session.write({
      method: 'PUT',
      path: route`/os-quota-sets/${id}`,
      body: { quota_set: limits },
    });
  }
  for (const flavor of [...allow, ...deny]) {
    if (!flavor.cloudId) throw conflict(`Flavor ${flavor.name} has not been synced yet.`);
    const isWanted = allow.includes(flavor);
    const hasAccess = (await listAccess(session, { id: flavor.cloudId })).includes(id);
    if (hasAccess !== isWanted) await setFlavorAccess(session, flavor.cloudId, id, isWanted);
  }
  return id;
}

export async function setFlavorAccess(
  session: Session,
  flavorId: string,
  tenant: string,
  isAllowed: boolean,
): Promise<void> {
  const action = isAllowed ? 'addTenantAccess' : 'removeTenantAccess';
  await session.write({
    method: 'POST',
    path: route`/flavors/${flavorId}/action`,
    body: { [action]: { tenant } },
  });
}

/** A tag tells our own earlier try from somebody else's project of that name. */
async function makeProject(
  session: Session,
  { project: { name, description }, mark }: ProjectChange,
): Promise<string> {
  const tag = `headroom:${mark}`;
  const item = z.object({
    id: z.string(),
    name: z.string(),
    tags: z.array(z.string()).default([]),
  });
  const all = await listAll(session, {
    service: 'identity',
    path: '/projects',
    key: 'projects',
    item,
  });
  const ours = all.find(({ tags }) => tags.includes(tag));
  if (ours) return ours.id;
  if (all.some((each) => each.name === name))
    throw conflict(`Keystone already has a project named ${name}.`);

  const body = { project: { name, description, domain_id: DEFAULT_DOMAIN, tags: [tag] } };
  const reply = await session.write({
    service: 'identity',
    method: 'POST',
    path: '/projects',
    body,
  });
  return parseReply('Keystone', z.object({ project: item }), reply.body).project.id;
}
