import { rolesWithin } from './permissions';
import { hasLapsed, ROLE_LABELS, ROLES, type Role } from './user';

/** `metrics` reads /metrics and nothing else, so that Prometheus need not hold an administrator's key. */
export const KEY_ROLES = [...ROLES, 'metrics'] as const;
export type KeyRole = (typeof KEY_ROLES)[number];

export const KEY_ROLE_LABELS: Record<KeyRole, string> = { ...ROLE_LABELS, metrics: 'Metrics only' };

export const LONGEST_KEY_DAYS = 730;

/** The rights that a key draws on. Metrics tell of every cluster. */
function rightsOf(role: KeyRole): Role {
  return role === 'metrics' ? 'viewer' : role;
}

export function keyRolesFor(owner: Role): KeyRole[] {
  return KEY_ROLES.filter((role) => rolesWithin(owner).includes(rightsOf(role)));
}

/**
 * A key may do only what its owner may too, whose role may have changed since it was made.
 * Undefined if no role is within both.
 */
export function roleInForce(key: KeyRole, owner: Role): Role | undefined {
  const owned = rolesWithin(owner);
  return rolesWithin(rightsOf(key)).find((role) => owned.includes(role));
}

export type KeyStatus =
  'active' | 'revoked' | 'expired' | 'suspended' | 'owner disabled' | 'lapsed';

export function statusOfKey(
  key: {
    revokedAt: Date | null;
    expiresAt: Date;
    suspended: boolean;
    user: { disabled: boolean; lapsesAt: Date | null };
  },
  now: Date,
): KeyStatus {
  if (key.revokedAt) return 'revoked';
  if (key.expiresAt <= now) return 'expired';
  if (key.suspended) return 'suspended';
  if (key.user.disabled) return 'owner disabled';
  return hasLapsed(key.user, now) ? 'lapsed' : 'active';
}
