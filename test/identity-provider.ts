import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

/** A real OpenID provider on loopback. It signs in whoever `person` holds, or refuses if nobody. */
export async function startIdentityProvider(consoleUrl) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const client = {
    client_id: 'headroom',
    client_secret: randomUUID(),
    redirect_uris: [`${consoleUrl}/sign-in/oidc/callback`],
  };
  const handle = {
    person: null,
    settings: {
      HEADROOM_OIDC_ISSUER: issuer,
      HEADROOM_OIDC_CLIENT_ID: client.client_id,
      HEADROOM_OIDC_CLIENT_SECRET: client.client_secret,
      HEADROOM_OIDC_ADMIN_GROUPS: 'cloud-ops',
      HEADROOM_OIDC_REVIEWER_GROUPS: 'committee, deputies',
    },
    stop: () => server.close().closeAllConnections(),
  };

  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [client],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    claims: { email: ['email', 'email_verified'], profile: ['name', 'groups', 'realm_access'] },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
    findAccount: (_context, accountId) => ({ accountId, claims: () => handle.person }),
  });

  async function interact(request, response) {
    if (!handle.person)
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    const accountId = handle.person.sub;
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope('openid email profile');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  const answer = provider.callback();
  server.on('request', (request, response) =>
    (request.url.startsWith('/interaction/') ? interact : answer)(request, response),
  );
  return handle;
}
