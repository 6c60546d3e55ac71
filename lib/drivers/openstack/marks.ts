/* What Headroom writes into a cloud in order to know it again. */

/** Keys of server metadata. Nova shows neither a hint nor, before 2.96, the zone asked for. */
export const OPERATION_KEY = 'headroom:operation';
export const PRIORITY_KEY = 'headroom:priority';
export const ZONE_KEY = 'headroom:zone';

/** An extra spec, since Nova's flavors have no class. Its filters skip scopes that they lack. */
export const CLASS_SPEC = 'headroom:class';

/** A service's `disabled_reason`. */
export const DISABLED_REASONS = {
  maintenance: 'Headroom: maintenance',
  standby: 'Headroom: standby',
};
