import { z } from 'zod';
import { CLASS_SPEC, ephemeralGiBOf } from '@/lib/formats/nova/flavor';
import { ownValue } from '@/lib/model/collections';
import { conflict, isHeadroomError } from '@/lib/model/errors';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import { PRIORITY_SPEC } from '@/lib/model/priority';
import { listNames } from '@/lib/model/words';
import type { CatalogWriter, ProjectChange } from '../cloud';
import { nullOn } from '../http/failures';
import { parseReply, route } from '../http/replies';
import { UNCHECKED_SPECS } from './api/microversions';
import { listAll } from './api/paging';
import type { Session } from './api/session';
import { idOf } from './commands/create';
import { applyChange, forgetNames } from './enforce';
import { listAccess, listFlavors, type NovaFlavor } from './read/flavors';
import { listAggregates } from './read/hosts';
import { listProjects } from './read/projects';

const DEFAULT_CLASS = flavorSchema.shape.class.parse(undefined);

export function novaCatalog(session: Session): CatalogWriter {
  async function findFlavor({ cloudId, name }: Flavor): Promise<NovaFlavor | undefined> {
    const flavors = await listFlavors(session);
    return flavors.find((each) => (cloudId ? each.id === cloudId : each.name === name));
  }

  async function removeFlavor(id: string): Promise<void> {
    await nullOn([404], session.write({ method: 'DELETE', path: route`/flavors/${id}` }));
  }

  return {
    async saveFlavor(flavor) {
      const existing = await findFlavor(flavor);
      if (existing) checkSameFrame(existing, flavor);
      const projects = flavor.projects ? await listProjects(session) : [];
      const allowed = flavor.projects?.map((name) => idOf(projects, 'project', name));
      const id = existing?.id ?? (await createFlavor(session, flavor));
      try {
        await writeSpecs(session, id, existing?.extra_specs ?? {}, flavor);
      } catch (error) {
        // Without its specs, a new flavor would boot servers of the wrong kind.
        if (!existing && isHeadroomError(error)) await removeFlavor(id);
        throw error;
      }
      if (!allowed) return;
      const current = await listAccess(session, { id });
      for (const tenant of allowed) {
        if (!current.includes(tenant)) await setFlavorAccess(session, id, tenant, true);
      }
      // A project that we cannot see was not ours to drop.
      for (const { id: tenant } of projects) {
        const isDropped = current.includes(tenant) && !allowed.includes(tenant);
        if (isDropped) await setFlavorAccess(session, id, tenant, false);
      }
    },

    saveProject: (change) => saveProject(session, change),
    apply: (change) => applyChange(session, change),
    forgetNames: (prefix) => forgetNames(session, prefix),

    async deleteFlavor(flavor) {
      const existing = await findFlavor(flavor);
      if (existing) await removeFlavor(existing.id);
    },

    async changeMembers({ name }, { add, remove }) {
      const aggregates = await listAggregates(session);
      const id = idOf(aggregates, 'aggregate', name);
      const members = new Set(aggregates.find((each) => each.id === id)?.hosts);
      const change = (action: string, host: string) =>
        session.write({
          method: 'POST',
          path: route`/os-aggregates/${id}/action`,
          body: { [action]: { host } },
        });
      for (const host of add) if (!members.has(host)) await change('add_host', host);
      for (const host of remove) if (members.has(host)) await change('remove_host', host);
    },
  };
}

function checkSameFrame(existing: NovaFlavor, flavor: Flavor): void {
  const fixed = [
    { what: 'name', isSame: existing.name === flavor.name },
    { what: 'vCPUs', isSame: existing.vcpus === flavor.vcpus },
    { what: 'memory', isSame: existing.ram === flavor.memoryMiB },
    { what: 'disk', isSame: existing.disk === flavor.diskGiB },
    {
      what: 'ephemeral disk',
      isSame: ephemeralGiBOf(existing.ephemeral, existing.swap) === flavor.ephemeralGiB,
    },
    { what: 'visibility', isSame: existing.isPublic === (flavor.projects === undefined) },
  ];
  const changed = fixed.find(({ isSame }) => !isSame);
  if (!changed) return;
  throw conflict(
    `Nova cannot change the ${changed.what} of ${existing.name}. Create a new flavor.`,
  );
}

async function createFlavor(session: Session, flavor: Flavor): Promise<string> {
  const body = {
    flavor: {
      name: flavor.name,
      vcpus: flavor.vcpus,
      ram: flavor.memoryMiB,
      disk: flavor.diskGiB,
      'OS-FLV-EXT-DATA:ephemeral': flavor.ephemeralGiB,
      'os-flavor-access:is_public': flavor.projects === undefined,
    },
  };
  const reply = await session.write({ method: 'POST', path: '/flavors', body });
  const schema = z.object({ flavor: z.object({ id: z.string() }) });
  return parseReply('Nova', schema, reply.body).flavor.id;
}

async function writeSpecs(
  session: Session,
  id: string,
  current: Record<string, string>,
  flavor: Flavor,
): Promise<void> {
  const wanted = { ...flavor.extraSpecs };
  if (flavor.class !== DEFAULT_CLASS) wanted[CLASS_SPEC] = flavor.class;
  const { [PRIORITY_SPEC]: priority, ...checked } = Object.fromEntries(
    Object.entries(wanted).filter(([key, value]) => ownValue(current, key) !== value),
  );
  const path = route`/flavors/${id}/os-extra_specs`;
  // Those that Nova checks go first, so that a refusal leaves the flavor as it was.
  if (Object.keys(checked).length > 0) {
    await session.write({ method: 'POST', path, body: { extra_specs: checked } });
  }
  if (priority !== undefined) {
    const body = { extra_specs: { [PRIORITY_SPEC]: priority } };
    await session.write({ method: 'POST', path, body, microversion: UNCHECKED_SPECS });
  }
  for (const key of Object.keys(current).filter((each) => !Object.hasOwn(wanted, each))) {
    await nullOn([404], session.write({ method: 'DELETE', path: path + route`/${key}` }));
  }
}

const NO_LIMIT = -1;
const DEFAULT_DOMAIN = 'default';

async function saveProject(session: Session, change: ProjectChange): Promise<string> {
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
    const reply = await session.write({
      method: 'PUT',
      path: route`/os-quota-sets/${id}`,
      body: { quota_set: limits },
    });
    checkQuotaWasTaken(limits, reply.body, id);
  }
  for (const flavor of [...allow, ...deny]) {
    if (!flavor.cloudId) throw conflict(`Flavor ${flavor.name} has not been synced yet.`);
    const isWanted = allow.includes(flavor);
    const hasAccess = (await listAccess(session, { id: flavor.cloudId })).includes(id);
    if (hasAccess !== isWanted) await setFlavorAccess(session, flavor.cloudId, id, isWanted);
  }
  return id;
}

const LIMIT_NAMES = ['instances', 'cores', 'ram'] as const;

/** With unified limits Nova answers 200 and changes nothing (`api/openstack/compute/quota_sets.py`). */
function checkQuotaWasTaken(
  sent: Record<(typeof LIMIT_NAMES)[number], number>,
  reply: unknown,
  projectId: string,
): void {
  const schema = z.object({ quota_set: z.record(z.string(), z.unknown()) });
  const now = parseReply('Nova', schema, reply).quota_set;
  const kept = LIMIT_NAMES.filter((name) => now[name] !== sent[name]);
  if (kept.length === 0) return;
  const figures = kept.map((name) => `${name} at ${Number(now[name])} instead of ${sent[name]}`);
  throw conflict(
    `Nova left ${listNames(figures)}. It does so when it takes its limits from Keystone. Set them there, with "openstack limit create --service nova --project ${projectId}", and apply again.`,
  );
}

async function setFlavorAccess(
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
