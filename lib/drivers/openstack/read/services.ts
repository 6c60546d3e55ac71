import { z } from 'zod';
import { cleanName } from '@/lib/drivers/clean-text';
import { statusMarkedBy } from '@/lib/drivers/marks';
import type { Aggregate } from '@/lib/model/cluster';
import type { HostStatus } from '@/lib/model/host';
import { zoneLookup } from '@/lib/model/zone';
import type { Session } from '../api/session';

const serviceSchema = z.object({
  id: z.string(),
  host: z.string(),
  status: z.enum(['enabled', 'disabled']),
  state: z.string(),
  zone: z.string().nullish(),
  disabled_reason: z.string().nullable(),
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
export function ownStatus({ status, disabled_reason }: ComputeService) {
  return status === 'enabled' ? null : statusMarkedBy(disabled_reason);
}

/** Hosts in maintenance that do not answer. */
export function silentHostsAmong(services: ComputeService[]): string[] {
  return services
    .filter((service) => statusOf(service) === 'maintenance' && service.state !== 'up')
    .map(({ host }) => host);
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
  return ownStatus(service) ?? (service.state === 'up' ? service.status : 'down');
}
