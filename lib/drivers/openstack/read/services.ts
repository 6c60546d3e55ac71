import { z } from 'zod';
import { cleanName } from '@/lib/drivers/clean-text';
import type { CloudPicture } from '@/lib/drivers/cloud';
import { statusMarkedBy } from '@/lib/drivers/marks';
import type { Aggregate } from '@/lib/model/cluster';
import type { HostStatus } from '@/lib/model/host';
import { zoneLookup } from '@/lib/model/zone';
import { timeSchema } from '../api/servers';
import type { Session } from '../api/session';

const serviceSchema = z.object({
  id: z.string(),
  host: z.string(),
  status: z.enum(['enabled', 'disabled']),
  state: z.string(),
  zone: z.string().nullish(),
  disabled_reason: z.string().nullable(),
  forced_down: z.boolean().default(false),
  /** Each heartbeat sets it, as does any change. */
  updated_at: timeSchema.nullish(),
});
export type ComputeService = z.output<typeof serviceSchema>;

/** All that Nova can say of a service whose cell does not answer. */
const unreachableSchema = z.object({ host: z.string(), status: z.literal('UNKNOWN') });

const listSchema = z.object({ services: z.array(z.union([serviceSchema, unreachableSchema])) });

export async function listServices(session: Session, host?: string): Promise<ComputeService[]> {
  const query = { binary: 'nova-compute', host };
  const { services } = await session.get('compute', '/os-services', listSchema, query);
  return services.map((service) => {
    if (service.status !== 'UNKNOWN') return service;
    // Nova leaves such a cell's servers out of its lists without a word.
    throw new Error(`Nova cannot reach the cell of ${service.host}, so its lists are incomplete.`);
  });
}

/** The status for which Headroom disabled a service, or null if it did not. */
export function ownStatus({ status, disabled_reason }: ComputeService, ownReason?: string) {
  return status === 'enabled' ? null : statusMarkedBy(disabled_reason, ownReason);
}

/** Hosts in maintenance that do not answer. */
export function silentHostsAmong(services: ComputeService[]): string[] {
  return services
    .filter((service) => statusOf(service) === 'maintenance' && service.state !== 'up')
    .map(({ host }) => host);
}

export function disabledHostsAmong(services: ComputeService[]): CloudPicture['disabledHosts'] {
  return services.flatMap((service) => {
    const { host: name, status, state, disabled_reason: reason } = service;
    const isUnmarked = status === 'disabled' && reason && ownStatus(service) === null;
    return isUnmarked ? { name, reason, answers: state === 'up' } : [];
  });
}

/** Nova shows its default zone for a host that no aggregate gives one. Undefined if there is no such host. */
export function defaultZoneOf(
  services: ComputeService[],
  aggregates: Aggregate[],
  hosts: string[],
): string | undefined {
  const zoneOf = zoneLookup(aggregates, '');
  const unzoned = services.find(
    ({ host, zone }) => zoneOf(host) === '' && zone && hosts.includes(host),
  );
  return unzoned?.zone ? cleanName(unzoned.zone) : undefined;
}

export function statusOf(service: ComputeService): HostStatus {
  const own = ownStatus(service);
  // A host that answers again after an evacuation waits for someone to return it to service.
  if (own === 'down') return service.state === 'up' ? 'maintenance' : 'down';
  return own ?? (service.state === 'up' ? service.status : 'down');
}
