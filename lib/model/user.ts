/** Each may do all that the next may. */
export const ROLES = ['admin', 'reviewer', 'tenant'] as const;
export type Role = (typeof ROLES)[number];

export const ROLE_LABELS: Record<Role, string> = {
  admin: 'Administrator',
  reviewer: 'Reviewer',
  tenant: 'Tenant',
};

export function outranks(role: Role, other: Role): boolean {
  return ROLES.indexOf(role) < ROLES.indexOf(other);
}

/** Whoever is asking. */
export interface Actor {
  id: string;
  name: string;
  email: string;
  role: Role;
  /** The key that they came with, as the audit log names it. */
  apiKey?: string;
}
