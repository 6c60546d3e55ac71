/** Lax, because the browser must send it when it returns from the provider. */
export const PROOF_COOKIE = {
  name: 'headroom.sign-on',
  path: '/sign-in/oidc',
  httpOnly: true,
  sameSite: 'lax',
} as const;
