import { ROLES, type Role } from './user';

/** Each completes "Your role may not …". */
const PERMISSIONS = {
  'self-service': 'use its own account and projects',
  'file-requests': 'request a project or quota',
  'see-projects': 'see every project and request',
  'decide-requests': 'decide requests and grants',
  'see-clusters': 'see clusters',
  operate: 'plan or approve, or start, stop or move VMs, or change the status of hosts',
  configure: 'create, edit, import or delete things',
  administer: 'manage users or webhooks, or read the audit log',
} as const;
export type Permission = keyof typeof PERMISSIONS;

/** Whatever is not listed is denied. Use cases, the API, the menu and the buttons all read this table. */
const GRANTS: Record<Role, readonly Permission[]> = {
  admin: Object.keys(PERMISSIONS) as Permission[],
  operator: ['self-service', 'file-requests', 'see-clusters', 'operate'],
  reviewer: ['self-service', 'file-requests', 'see-projects', 'decide-requests'],
  viewer: ['self-service', 'see-clusters'],
  tenant: ['self-service', 'file-requests'],
};

export function may({ role }: { role: Role }, permission: Permission): boolean {
  // A role in the database may be one that this build does not know.
  return GRANTS[role]?.includes(permission) ?? false;
}

export function whyForbidden(actor: { role: Role }, permission: Permission): string | null {
  return may(actor, permission) ? null : `Your role may not ${PERMISSIONS[permission]}.`;
}

/** The most powerful first. */
export function rolesThatMay(permission: Permission): Role[] {
  return ROLES.filter((role) => may({ role }, permission));
}

/** The roles that may do nothing that `role` may not, the most powerful first. */
export function rolesWithin(role: Role): Role[] {
  return ROLES.filter((other) => GRANTS[other].every((permission) => may({ role }, permission)));
}
