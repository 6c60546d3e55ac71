export const ROLES = ['admin', 'reviewer', 'tenant'] as const;
export type Role = (typeof ROLES)[number];

export const ROLE_LABELS: Record<Role, string> = {
  admin: 'Administrator',
  reviewer: 'Reviewer',
  tenant: 'Tenant',
};

/** Whoever is asking. */
export interface Actor {
  id: string;
  name: string;
  email: string;
  role: Role;
}
