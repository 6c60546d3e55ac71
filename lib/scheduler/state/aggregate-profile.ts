import type { Aggregate } from '@/lib/model/cluster';
import { cached, ownValue } from '@/lib/model/collections';
import { DEFAULT_ZONE, zoneAmong } from '@/lib/model/zone';

export interface AggregateNumber {
  value: number;
  aggregate: string;
}

/**
 * The aggregates that a host is in. Hosts in the same aggregates share one profile, so a rule
 * that reads only metadata is worked out once for all of them.
 */
export class AggregateProfile {
  /** Every value of each key, split at commas as Nova's filters split them. */
  readonly values = new Map<string, Set<string>>();
  readonly zone: string;

  constructor(
    readonly aggregates: readonly Aggregate[],
    defaultZone: string,
  ) {
    this.zone = zoneAmong(aggregates, defaultZone);
    for (const { metadata } of aggregates) {
      for (const [key, text] of Object.entries(metadata)) {
        const values = this.values.get(key) ?? new Set();
        for (const value of text.split(',')) values.add(value.trim());
        this.values.set(key, values);
      }
    }
  }

  /** The smallest value of a key. As in Nova, one unreadable value voids them all. */
  smallest(key: string, read: (text: string) => number | undefined): AggregateNumber | undefined {
    let smallest: AggregateNumber | undefined;
    for (const { name, metadata } of this.aggregates) {
      const text = ownValue(metadata, key);
      if (text === undefined) continue;
      const value = read(text);
      if (value === undefined || !Number.isFinite(value)) return undefined;
      if (!smallest || value < smallest.value) smallest = { value, aggregate: name };
    }
    return smallest;
  }
}

/** Gives each host name its profile. */
export function profileLookup(
  aggregates: Aggregate[],
  defaultZone = DEFAULT_ZONE,
): (host: string) => AggregateProfile {
  const memberships = new Map<string, Aggregate[]>();
  for (const aggregate of aggregates) {
    for (const host of aggregate.hosts) {
      memberships.set(host, [...(memberships.get(host) ?? []), aggregate]);
    }
  }
  const profiles = new Map<string, AggregateProfile>();
  return (host) => {
    const memberOf = memberships.get(host) ?? [];
    const key = memberOf.map((aggregate) => aggregate.name).join('\n');
    return cached(profiles, key, () => new AggregateProfile(memberOf, defaultZone));
  };
}

/** Remembers `compute` for each profile, for the length of one request. */
export function perProfile<T>(
  compute: (profile: AggregateProfile) => T,
): (host: { profile: AggregateProfile }) => T {
  const known = new Map<AggregateProfile, { profile: AggregateProfile; result: T }>();
  let last: { profile: AggregateProfile; result: T } | undefined;
  return ({ profile }) => {
    // Neighbouring hosts mostly share a profile, which spares the map lookup.
    if (last?.profile !== profile) {
      last = known.get(profile) ?? { profile, result: compute(profile) };
      known.set(profile, last);
    }
    return last.result;
  };
}
