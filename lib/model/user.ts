/** The most powerful first. What each may do is in `permissions.ts`. */
export const ROLES = ['admin', 'operator', 'reviewer', 'viewer', 'tenant'] as const;
export type Role = (typeof ROLES)[number];

export const ROLE_LABELS: Record<Role, string> = {
  admin: 'Administrator',
  operator: 'Operator',
  reviewer: 'Reviewer',
  viewer: 'Viewer',
  tenant: 'Tenant',
};

/** Whoever is asking. */
export interface Actor {
  id: string;
  name: string;
  email: string;
  role: Role;
  /** The key that they came with, as the audit log names it. */
  apiKey?: string;
}

/** Without a single sign-on for this long, a linked user's password and API keys stop working. */
export const LAPSE_DAYS = 30;

export function hasLapsed({ lapsesAt }: { lapsesAt?: Date | null }, now: Date): boolean {
  return lapsesAt ? lapsesAt <= now : false;
}
