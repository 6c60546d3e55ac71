import { betterAuth } from 'better-auth';
import { prismaAdapter } from 'better-auth/adapters/prisma';
import type { Database } from './database/client';
import type { Settings } from './settings';

/**
 * Sessions and passwords. Its HTTP routes are not mounted: signing in goes through a service,
 * and roles are ours, so there is no door that bypasses `lib/services`.
 */
export function createAuth(db: Database, settings: Settings, secret: string) {
  return betterAuth({
    secret,
    baseURL: settings.url,
    telemetry: { enabled: false },
    logger: { disabled: true },
    database: prismaAdapter(db, { provider: 'postgresql' }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    // Pages cannot renew a cookie, so a session has a fixed length.
    session: { expiresIn: 7 * 24 * 3600, disableSessionRefresh: true },
    advanced: {
      // Cookies ignore ports, and a demo may run beside a real console.
      cookiePrefix: settings.demo ? 'headroom-demo' : 'headroom',
      useSecureCookies: settings.url.startsWith('https:'),
    },
  });
}

export type Auth = ReturnType<typeof createAuth>;
