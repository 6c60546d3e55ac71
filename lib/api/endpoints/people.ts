import { z } from 'zod';
import { KEY_ROLES } from '@/lib/model/api-key';
import { notFound } from '@/lib/model/errors';
import { amountSchema, textSchema } from '@/lib/model/fields';
import { type Actor, ROLES } from '@/lib/model/user';
import { createKey, listAllKeys, newKeySchema, revokeKey } from '@/lib/services/api/keys';
import { passwordSchema } from '@/lib/services/people/passwords';
import {
  createUser,
  createUserSchema,
  deleteUser,
  listUsers,
  type UserView,
  updateUser,
} from '@/lib/services/people/users';
import { endpoint } from '../endpoint';
import { pageOf, pageQuery, pickPage } from '../paging';
import { PATCH_RULE } from '../patch';
import { integer, names, time } from '../replies/common';

const userReply = z
  .object({
    id: z.string(),
    name: z.string(),
    email: z.string(),
    role: z.enum(ROLES),
    disabled: z.boolean(),
    projects: names,
    hasPassword: z.boolean(),
    isLinked: z.boolean().describe('To a person at the identity provider.'),
    roleFromGroups: z.boolean().describe('Each single sign-on sets the role again.'),
    version: integer,
  })
  .meta({ id: 'User' });

const userBody = z.strictObject({
  ...createUserSchema.shape,
  password: textSchema
    .pipe(passwordSchema)
    .optional()
    .describe('Without one, only single sign-on lets them in.'),
});

async function showUser(actor: Actor, id: string): Promise<UserView> {
  const user = (await listUsers(actor)).find((each) => each.id === id);
  if (!user) throw notFound('That user');
  return user;
}

const keyReply = z
  .object({
    id: z.string(),
    name: z.string(),
    prefix: z.string(),
    role: z.enum(KEY_ROLES),
    owner: z.object({ email: z.string() }),
    status: z.string().describe('`active`, or why it does not work.'),
    expiresAt: time,
    lastUsedAt: time.nullable(),
  })
  .meta({ id: 'ApiKey' });

const administering = { needs: 'administer' } as const;

export const peopleEndpoints = [
  endpoint({
    ...administering,
    id: 'listUsers',
    route: 'GET /users',
    summary: 'List users',
    query: pageQuery,
    reply: pageOf(userReply),
    run: async ({ actor, query }) => pickPage(query, await listUsers(actor), ({ id }) => id),
  }),
  endpoint({
    ...administering,
    id: 'createUser',
    route: 'POST /users',
    summary: 'Create a user',
    body: userBody,
    example: {
      name: 'Night shift',
      email: 'night@example.org',
      role: 'operator',
      password: 'a long enough password',
    },
    reply: userReply,
    status: 201,
    run: async ({ actor, body }) => showUser(actor, await createUser(actor, body)),
  }),
  endpoint({
    ...administering,
    id: 'getUser',
    route: 'GET /users/{user}',
    summary: 'Read a user',
    reply: userReply,
    run: ({ actor, at }) => showUser(actor, at.user),
  }),
  endpoint({
    ...administering,
    id: 'updateUser',
    route: 'PATCH /users/{user}',
    summary: 'Change a user',
    description: `${PATCH_RULE} A new password signs them out and revokes their keys.`,
    body: userBody.partial().extend({
      disabled: z.boolean().optional(),
      version: amountSchema
        .optional()
        .describe('Of your last read. The edit is refused if it has changed since.'),
    }),
    example: { role: 'viewer' },
    reply: userReply,
    async run({ actor, at, body }) {
      const user = await showUser(actor, at.user);
      await updateUser(actor, user.id, { ...user, ...body }, body.version ?? user.version);
      return showUser(actor, user.id);
    },
  }),
  endpoint({
    ...administering,
    id: 'deleteUser',
    route: 'DELETE /users/{user}',
    summary: 'Delete a user, with their keys',
    run: ({ actor, at }) => deleteUser(actor, at.user),
  }),
  endpoint({
    ...administering,
    id: 'listKeys',
    route: 'GET /keys',
    summary: "List everyone's API keys",
    query: pageQuery,
    reply: pageOf(keyReply),
    run: async ({ actor, query }) => pickPage(query, await listAllKeys(actor), ({ id }) => id),
  }),
  endpoint({
    ...administering,
    id: 'createKey',
    route: 'POST /keys',
    summary: "Create another key of an administrator's own",
    description: "Only an administrator's key can, so that a lesser one cannot outlive its expiry.",
    body: newKeySchema,
    example: { name: 'prometheus', role: 'metrics', days: 365 },
    reply: z.object({ key: z.string().describe('It is shown only now.') }),
    status: 201,
    givesSecret: true,
    run: async ({ actor, body }) => ({ key: await createKey(actor, body) }),
  }),
  endpoint({
    ...administering,
    id: 'revokeKey',
    route: 'DELETE /keys/{key}',
    summary: 'Revoke a key',
    run: ({ actor, at }) => revokeKey(actor, at.key),
  }),
];
