import type { Aggregate } from './cluster';
import { groupBy } from './collections';
import { invalid } from './errors';
import { listNames } from './words';

export const ZONE_METADATA_KEY = 'availability_zone';

/** The default of Nova's `default_availability_zone`. */
export const DEFAULT_ZONE = 'nova';

/** The zone of a host that is in these aggregates. Nova allows it only one. */
export function zoneAmong(aggregates: readonly Aggregate[], defaultZone: string): string {
  const zoned = aggregates.find(({ metadata }) => metadata[ZONE_METADATA_KEY]);
  return zoned?.metadata[ZONE_METADATA_KEY] ?? defaultZone;
}

/** Gives each host name its zone. */
export function zoneLookup(
  aggregates: Aggregate[],
  defaultZone = DEFAULT_ZONE,
): (host: string) => string {
  const zones = new Map<string, string>();
  for (const { metadata, hosts } of aggregates.toReversed()) {
    const zone = metadata[ZONE_METADATA_KEY];
    if (zone) for (const host of hosts) zones.set(host, zone);
  }
  return (host) => zones.get(host) ?? defaultZone;
}

/** Refuses to put a host in a second zone, as Nova does. One that was in two `before` may stay so. */
export function checkOneZone(before: Aggregate[], after: Aggregate[]): void {
  const earlier = zonesByHost(before);
  for (const [host, zones] of zonesByHost(after)) {
    if (zones.length <= Math.max(1, earlier.get(host)?.length ?? 0)) continue;
    throw invalid(
      `${host} would be in the availability zones ${listNames(zones)}. A host can be in only one.`,
      'hosts',
    );
  }
}

function zonesByHost(aggregates: Aggregate[]): Map<string, string[]> {
  const memberships = aggregates.flatMap(({ metadata, hosts }) => {
    const zone = metadata[ZONE_METADATA_KEY];
    return zone ? hosts.map((host) => ({ host, zone })) : [];
  });
  const byHost = groupBy(memberships, ({ host }) => host);
  return new Map(
    Array.from(byHost, ([host, own]) => [host, [...new Set(own.map(({ zone }) => zone))]]),
  );
}
