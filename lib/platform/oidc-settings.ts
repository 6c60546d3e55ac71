import { z } from 'zod';
import { invalid } from '@/lib/model/errors';
import { ROLES, type Role } from '@/lib/model/user';

const ON_LOOPBACK = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/;

const AUTH_METHODS = ['client_secret_post', 'client_secret_basic'] as const;

const groupsSchema = z.string().transform((text) => text.split(',').map((group) => group.trim()));

export const oidcEnvironmentSchema = z.object({
  HEADROOM_OIDC_ISSUER: z
    .url('must be an address.')
    .refine(
      (url) => url.startsWith('https://') || ON_LOOPBACK.test(url),
      'must start with https://.',
    )
    .optional(),
  HEADROOM_OIDC_CLIENT_ID: z.string().optional(),
  HEADROOM_OIDC_CLIENT_SECRET: z.string().optional(),
  HEADROOM_OIDC_AUTH_METHOD: z
    .enum(AUTH_METHODS, `must be ${AUTH_METHODS.join(' or ')}.`)
    .optional(),
  HEADROOM_OIDC_SCOPES: z
    .string()
    .regex(/(^| )openid( |$)/, 'must include openid, with spaces between scopes.')
    .default('openid email profile'),
  HEADROOM_OIDC_GROUPS_CLAIM: z.string().default('groups'),
  HEADROOM_OIDC_ADMIN_GROUPS: groupsSchema.default([]),
  HEADROOM_OIDC_OPERATOR_GROUPS: groupsSchema.default([]),
  HEADROOM_OIDC_REVIEWER_GROUPS: groupsSchema.default([]),
  HEADROOM_OIDC_VIEWER_GROUPS: groupsSchema.default([]),
  HEADROOM_OIDC_TENANT_GROUPS: groupsSchema.default([]),
  HEADROOM_OIDC_UNKNOWN_USERS: z
    .enum(['refuse', 'tenant'], 'must be refuse or tenant.')
    .default('refuse'),
});

export interface OidcSettings {
  issuer: string;
  clientId: string;
  /** Undefined for a public client. */
  clientSecret: string | undefined;
  /** How the secret is sent. Undefined goes by what the provider offers. */
  authMethod: (typeof AUTH_METHODS)[number] | undefined;
  scopes: string;
  groupsClaim: string;
  groups: Record<Role, string[]>;
  /** Whoever is in no mapped group, and is no user yet, becomes a tenant. */
  admitsUnknown: boolean;
}

export function oidcSettings(
  values: z.output<typeof oidcEnvironmentSchema>,
): OidcSettings | undefined {
  const { HEADROOM_OIDC_ISSUER: issuer, HEADROOM_OIDC_CLIENT_ID: clientId } = values;
  if (issuer === undefined && clientId === undefined) return undefined;
  if (issuer === undefined)
    throw invalid('HEADROOM_OIDC_ISSUER: is needed with HEADROOM_OIDC_CLIENT_ID.');
  if (clientId === undefined)
    throw invalid('HEADROOM_OIDC_CLIENT_ID: is needed with HEADROOM_OIDC_ISSUER.');
  return {
    issuer,
    clientId,
    clientSecret: values.HEADROOM_OIDC_CLIENT_SECRET,
    authMethod: values.HEADROOM_OIDC_AUTH_METHOD,
    scopes: values.HEADROOM_OIDC_SCOPES,
    groupsClaim: values.HEADROOM_OIDC_GROUPS_CLAIM,
    groups: {
      admin: values.HEADROOM_OIDC_ADMIN_GROUPS,
      operator: values.HEADROOM_OIDC_OPERATOR_GROUPS,
      reviewer: values.HEADROOM_OIDC_REVIEWER_GROUPS,
      viewer: values.HEADROOM_OIDC_VIEWER_GROUPS,
      tenant: values.HEADROOM_OIDC_TENANT_GROUPS,
    },
    admitsUnknown: values.HEADROOM_OIDC_UNKNOWN_USERS === 'tenant',
  };
}

export function mapsGroups({ groups }: OidcSettings): boolean {
  return ROLES.some((role) => groups[role].length > 0);
}

/** The highest role that any of the groups gives. */
export function roleOfGroups(settings: OidcSettings, groups: string[]): Role | undefined {
  return ROLES.find((role) => settings.groups[role].some((group) => groups.includes(group)));
}
