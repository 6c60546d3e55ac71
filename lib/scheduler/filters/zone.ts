import { aggregateFilter, setAsideFor } from '../rule-builders';
import type { AggregateProfile } from '../state/aggregate-profile';

/** Nova's `default_availability_zone`. */
const DEFAULT_ZONE: ReadonlySet<string> = new Set(['nova']);

export function zonesOf(profile: AggregateProfile): ReadonlySet<string> {
  return profile.values.get('availability_zone') ?? DEFAULT_ZONE;
}

export const zone = aggregateFilter({
  id: 'zone',
  label: 'Availability zone',
  summary: 'A VM that asks for a zone starts in it and stays in it.',
  enforcedBy: ['openstack'],
  mismatches({ vm: { zone: wanted } }) {
    if (wanted === null) return null;
    return (profile) => setAsideFor(zonesOf(profile), 'zone', wanted);
  },
  describe: ({ needed, available }) => `The host is in zone ${available}, not ${needed}.`,
});
