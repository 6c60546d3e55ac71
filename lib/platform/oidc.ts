import * as client from 'openid-client';
import { propertyOf } from '@/lib/model/collections';
import type { OidcSettings } from './oidc-settings';

/* The authorization code flow with PKCE. */

const TIMEOUT_SECONDS = 10;

export interface Identity {
  /** Issuer and subject: the one thing about a person that a provider never changes or reuses. */
  key: string;
  name: unknown;
  email: unknown;
  /** Undefined if the provider does not say. */
  isEmailVerified: boolean | undefined;
  groups: string[];
}

/** `proof` must stay with the browser until it returns, so that no other can finish the flow. */
export async function beginFlow(
  settings: OidcSettings,
  callbackUrl: string,
): Promise<{ url: string; proof: string }> {
  const state = client.randomState();
  const nonce = client.randomNonce();
  const verifier = client.randomPKCECodeVerifier();
  const url = client.buildAuthorizationUrl(await discover(settings), {
    redirect_uri: callbackUrl,
    scope: settings.scopes,
    state,
    nonce,
    code_challenge: await client.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  });
  return { url: url.href, proof: [state, nonce, verifier].join('.') };
}

export async function finishFlow(
  settings: OidcSettings,
  returnedTo: URL,
  proof: string,
): Promise<Identity> {
  const [expectedState, expectedNonce, pkceCodeVerifier] = proof.split('.');
  const config = await discover(settings);
  const tokens = await client.authorizationCodeGrant(config, returnedTo, {
    expectedState,
    expectedNonce,
    pkceCodeVerifier,
    idTokenExpected: true,
  });
  const idToken = tokens.claims();
  if (!idToken) throw new Error('The provider sent no ID token.');
  // Providers differ in which claims they put where.
  const userInfo = config.serverMetadata().userinfo_endpoint
    ? await client.fetchUserInfo(config, tokens.access_token, idToken.sub)
    : {};
  const claims: Record<string, unknown> = { ...userInfo, ...idToken };
  return {
    key: `${idToken.iss} ${idToken.sub}`,
    name: claims.name,
    email: claims.email,
    isEmailVerified:
      claims.email_verified === undefined ? undefined : String(claims.email_verified) === 'true',
    groups: groupsIn(claims, settings.groupsClaim),
  };
}

/** Asked each time, so that a provider which is down holds up nothing else. */
function discover({ issuer, clientId, clientSecret }: OidcSettings): Promise<client.Configuration> {
  const authentication = clientSecret ? client.ClientSecretBasic(clientSecret) : client.None();
  return client.discovery(new URL(issuer), clientId, undefined, authentication, {
    timeout: TIMEOUT_SECONDS,
    // The settings allow plain HTTP only on loopback.
    execute: issuer.startsWith('http:') ? [client.allowInsecureRequests] : [],
  });
}

/** The claim may have dots in its own name, or be a path such as `realm_access.roles`. */
function groupsIn(claims: Record<string, unknown>, claim: string): string[] {
  const value = claims[claim] ?? claim.split('.').reduce(propertyOf, claims);
  return [value].flat().filter((group) => typeof group === 'string');
}
