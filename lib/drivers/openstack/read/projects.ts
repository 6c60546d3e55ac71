import { z } from 'zod';
import { printable, withUniqueNames } from '@/lib/drivers/clean-text';
import { nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import type { Reading } from '@/lib/drivers/reading';
import { type Project, quotaSchema } from '@/lib/model/cluster';
import { firstDuplicate } from '@/lib/model/collections';
import { amountSchema } from '@/lib/model/fields';
import { listAll } from '../api/paging';
import type { Session } from '../api/session';
import { unifiedLimits } from './unified-limits';

const projectSchema = z.object({
  id: z.string(),
  name: z.string(),
  domain_id: z.string(),
  description: z.string().catch(''),
});
type KeystoneProject = z.output<typeof projectSchema>;

/** Nova writes "no limit" as -1. */
const limitSchema = amountSchema.nullable().catch(null);
const quotaSetSchema = z.object({
  quota_set: z.object({ instances: limitSchema, cores: limitSchema, ram: limitSchema }),
});

/**
 * Keystone's projects under the names that we give them. `inUse` are ids that must be among them:
 * Keystone may cut its list short, and servers outlive a deleted project.
 */
export async function listProjects(session: Session, inUse: Iterable<string> = []) {
  const listed = await listAll(session, {
    service: 'identity',
    path: '/projects',
    key: 'projects',
    item: projectSchema,
  });
  const listedIds = new Set(listed.map(({ id }) => id));
  const missing = [...new Set(inUse)].filter((id) => !listedIds.has(id));
  const all = [...listed, ...(await session.http.map(missing, (id) => lookUp(session, id)))];

  const sharesNames = firstDuplicate(all.map(({ name }) => name)) !== undefined;
  const domains = sharesNames ? await readDomainNames(session) : new Map<string, string>();
  return withUniqueNames(all, ({ domain_id }) => domains.get(domain_id) ?? domain_id);
}

async function lookUp(session: Session, id: string): Promise<KeystoneProject> {
  const schema = z.object({ project: projectSchema });
  const found = await nullOn([403, 404], session.get('identity', route`/projects/${id}`, schema));
  const description = 'Keystone does not show this project. It may have been deleted.';
  return found?.project ?? { id, name: id, domain_id: '', description };
}

async function readDomainNames(session: Session): Promise<Map<string, string>> {
  const item = z.object({ id: z.string(), name: z.string() });
  const listing = listAll(session, { service: 'identity', path: '/domains', key: 'domains', item });
  return new Map((await nullOn([403], listing))?.map(({ id, name }) => [id, name]));
}

export async function withQuotas(
  reading: Reading<Session>,
  projects: KeystoneProject[],
): Promise<Project[]> {
  const correct = await unifiedLimits(reading.session);
  return reading.map('Reading quotas', projects, async ({ id, name, description }) => {
    const asked = reading.session.get('compute', route`/os-quota-sets/${id}`, quotaSetSchema);
    // Nova refuses with 400 for a project that Keystone no longer has.
    const limits = (await nullOn([400, 404], asked))?.quota_set;
    if (!limits) reading.note('Some projects are gone from Keystone, and have no quota here', name);
    return {
      name,
      description: printable(description),
      quota: quotaSchema.parse(
        limits
          ? correct(id, { vms: limits.instances, vcpus: limits.cores, memoryMiB: limits.ram })
          : {},
      ),
      classes: [],
      endsOn: null,
      cloudId: id,
    };
  });
}
