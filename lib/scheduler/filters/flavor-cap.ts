import { readInteger } from '@/lib/model/numbers';
import { additiveFilter, resourceOf } from '../rule-builders';
import { perProfile } from '../state/aggregate-profile';

export const FLAVOR_CAP_SPEC = 'headroom:max_per_host';

export const flavorCap = additiveFilter({
  id: 'flavor-cap',
  label: 'Cap per flavor',
  summary: `A flavor's ${FLAVOR_CAP_SPEC}, or an aggregate's max_per_flavor:NAME, caps its VMs on one host.`,
  enforcedBy: [],
  optional: true,

  amounts({ vm: { flavor } }, state) {
    const aggregateKey = `max_per_flavor:${flavor.name}`;
    const ownCap = readInteger(flavor.extraSpecs[FLAVOR_CAP_SPEC] ?? '') ?? Infinity;
    if (ownCap === Infinity && !state.hasAggregateKey(aggregateKey)) return [];
    return [
      {
        resource: flavor.name,
        needed: 1,
        capacity: perProfile((profile) =>
          Math.min(ownCap, profile.smallest(aggregateKey, readInteger)?.value ?? Infinity),
        ),
        used: (host) => host.used.flavors.get(flavor.name) ?? 0,
      },
    ];
  },

  describe: (shortage) =>
    `The host is at its cap of ${resourceOf(shortage)} VMs: needs 1 place, with 0 free.`,
});
