import { z } from 'zod';
import { cleanName } from '@/lib/drivers/clean-text';
import { nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import { type HeldDevices, providerPoolName } from '@/lib/model/devices';
import type { Flavor } from '@/lib/model/flavor';
import { type Amounts, standInFlavor, sumAmounts, UNKNOWN_FLAVOR } from '@/lib/model/stand-in';
import type { Server } from '../api/servers';
import type { Session } from '../api/session';

/** By provider when a consumer is asked about, and by consumer when a provider is. */
const allocationsSchema = z.object({
  allocations: z.record(z.string(), z.object({ resources: z.record(z.string(), z.number()) })),
});

/** The ids of the servers and migrations that hold something of a provider. */
export async function listConsumers(session: Session, provider: string): Promise<string[]> {
  const path = route`/resource_providers/${provider}/allocations`;
  const reply = await nullOn([404], session.get('placement', path, allocationsSchema));
  return Object.keys(reply?.allocations ?? {});
}

export function readConsumer(session: Session, id: string) {
  const schema = allocationsSchema.extend({ project_id: z.string().optional() });
  return session.get('placement', route`/allocations/${id}`, schema);
}

/** All that Placement has given to a server. */
export async function readAmounts(session: Session, id: string): Promise<Amounts> {
  const { allocations } = await readConsumer(session, id);
  return sumAmounts(Object.values(allocations).map(({ resources }) => resources));
}

/** For a server whose flavor cannot be read, Placement still tells what it takes. */
export async function readStandIn(session: Session, { id, flavor }: Server): Promise<Flavor> {
  const amounts = await readAmounts(session, id);
  const name = cleanName(flavor?.original_name ?? '', UNKNOWN_FLAVOR);
  return standInFlavor(name, amounts, Object.keys(amounts).length > 0);
}

const providerSchema = z.object({ name: z.string(), parent_provider_uuid: z.string().nullable() });

/** What a server has of the providers of its host, other than CPUs, memory and disk. */
export async function readHeldDevices(
  session: Session,
  id: string,
  host: string,
  classes: string[],
): Promise<HeldDevices> {
  const held: HeldDevices = {};
  for (const [uuid, { resources }] of Object.entries(
    (await readConsumer(session, id)).allocations,
  )) {
    const counted = Object.entries(resources).filter(([name]) => classes.includes(name));
    if (counted.length === 0) continue;
    const provider = await nullOn(
      [404],
      session.get('placement', route`/resource_providers/${uuid}`, providerSchema),
    );
    if (!provider) continue;
    const name = provider.parent_provider_uuid ? cleanName(provider.name, uuid) : host;
    for (const [resourceClass, amount] of counted)
      held[providerPoolName(name, resourceClass)] = amount;
  }
  return held;
}
