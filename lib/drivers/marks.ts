/* What Headroom writes into a cloud in order to know it again. */

/** Keys of server metadata. Nova shows neither a hint nor, before 2.96, the zone asked for. */
export const OPERATION_KEY = 'headroom:operation';
export const PRIORITY_KEY = 'headroom:priority';
export const ZONE_KEY = 'headroom:zone';

/** An extra spec, since Nova's flavors have no class. Its filters skip scopes that they lack. */
export const CLASS_SPEC = 'headroom:class';

/** The reason given for taking a host out of service. */
export const DISABLED_REASONS = {
  maintenance: 'Headroom: maintenance',
  standby: 'Headroom: standby',
};

/** The status for which Headroom took a host out of service, or null if someone else did. */
export function statusMarkedBy(reason: string | null | undefined) {
  if (reason === DISABLED_REASONS.standby) return 'standby';
  return reason === DISABLED_REASONS.maintenance ? 'maintenance' : null;
}
