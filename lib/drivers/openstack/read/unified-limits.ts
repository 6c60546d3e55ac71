import { z } from 'zod';
import { nullOn } from '@/lib/drivers/http/failures';
import type { Quota } from '@/lib/model/cluster';
import { listAll } from '../api/paging';
import type { Session } from '../api/session';

const limitSchema = z.object({ resource_name: z.string(), region_id: z.string().nullish() });
const registeredSchema = limitSchema.extend({ default_limit: z.number() });
const ownSchema = limitSchema.extend({
  project_id: z.string().nullable(),
  resource_limit: z.number(),
});

/** Nova always needs a limit for this one. */
const SERVERS = 'servers';

/** From 2025.1 a limit that is not registered is not enforced (`nova/limit/utils.py`, `should_enforce`). */
const UNREGISTERED_IS_UNLIMITED_SINCE = 100;

type Limits = Pick<Quota, 'vms' | 'vcpus' | 'dedicatedCpus' | 'memoryMiB'>;

/**
 * Corrects what Nova shows of a project's quota where it takes that from Keystone. It then shows a
 * missing limit as 0, and does not show that of dedicated CPUs (`nova/limit/placement.py`).
 */
export async function unifiedLimits(
  session: Session,
): Promise<(projectId: string, shown: Limits) => Limits> {
  const { region } = session.access;
  async function list<Limit extends z.output<typeof limitSchema>>(
    key: string,
    item: z.ZodType<Limit>,
  ): Promise<Limit[]> {
    const all = await nullOn(
      [403, 404],
      listAll(session, { service: 'identity', path: `/${key}`, key, item }),
    );
    return (all ?? []).filter(({ region_id }) => !region || !region_id || region_id === region);
  }
  const registered = await list('registered_limits', registeredSchema);
  if (!registered.some(({ resource_name }) => resource_name === SERVERS))
    return (_id, shown) => shown;
  const own = await list('limits', ownSchema);
  const unregistered = (await session.offered()) >= UNREGISTERED_IS_UNLIMITED_SINCE ? null : 0;

  return (projectId, shown) => {
    function limitOf(name: string): number | undefined {
      const forProject = own.find(
        (each) => each.project_id === projectId && each.resource_name === name,
      );
      return (
        forProject?.resource_limit ??
        registered.find((each) => each.resource_name === name)?.default_limit
      );
    }
    function corrected(name: string, figure: number | null): number | null {
      return figure === 0 && limitOf(name) === undefined ? unregistered : figure;
    }
    const dedicatedCpus = limitOf('class:PCPU') ?? unregistered;
    return {
      vms: shown.vms,
      vcpus: corrected('class:VCPU', shown.vcpus),
      memoryMiB: corrected('class:MEMORY_MB', shown.memoryMiB),
      dedicatedCpus: dedicatedCpus !== null && dedicatedCpus < 0 ? null : dedicatedCpus,
    };
  };
}
