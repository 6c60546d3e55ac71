import { z } from 'zod';
import { withUniqueNames } from '@/lib/drivers/clean-text';
import { GROUP_POLICIES, type Group } from '@/lib/model/cluster';
import type { Session } from '../api/session';

const groupSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** A very old group may have none, and then binds nothing. */
  policy: z.enum(GROUP_POLICIES).nullable().catch(null),
  rules: z.object({ max_server_per_host: z.coerce.number().int().min(1).catch(1) }).optional(),
  members: z.array(z.string()),
});
type ListedGroup = z.output<typeof groupSchema>;
type ServerGroup = ListedGroup & Pick<Group, 'policy'>;

const pageSchema = z.object({ server_groups: z.array(groupSchema) });

/** Nova cuts this list at its page size and gives no link, so we ask until nothing new comes. */
export async function listGroups(session: Session): Promise<ServerGroup[]> {
  const groups = new Map<string, ListedGroup>();
  for (let offset = 0; ; ) {
    const query = { all_projects: 1, offset };
    const page = await session.get('compute', '/os-server-groups', pageSchema, query);
    const known = groups.size;
    for (const group of page.server_groups) groups.set(group.id, group);
    if (groups.size === known) return withUniqueNames([...groups.values()].filter(hasPolicy));
    offset += page.server_groups.length;
  }
}

function hasPolicy(group: ListedGroup): group is ServerGroup {
  return group.policy !== null;
}

export function groupFrom({ id, name, policy, rules }: ServerGroup): Group {
  return { name, policy, maxPerHost: rules?.max_server_per_host ?? 1, cloudId: id };
}
