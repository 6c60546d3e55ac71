import { attempt } from '@/lib/model/errors';
import { listNames } from '@/lib/model/words';
import { runtime } from '@/lib/platform/runtime';
import { keySource } from '@/lib/platform/secrets';
import { openAccess } from '../connections/stored-access';
import { openSecret } from '../usage/stored-source';

/** A warning if this process's key does not open all stored credentials, else null. */
export async function describeLockedSecrets(): Promise<string | null> {
  const { db, settings } = runtime();
  const clusters = await db.cluster.findMany({
    select: { name: true, connection: true, usageSource: true },
    orderBy: { name: 'asc' },
  });
  const locked = clusters.filter(
    ({ connection, usageSource }) =>
      attempt(() => [connection && openAccess(connection), usageSource && openSecret(usageSource)])
        .error,
  );
  if (locked.length === 0) return null;
  return (
    `The stored credentials of the ${locked.length === 1 ? 'cluster' : 'clusters'} ${listNames(locked.map(({ name }) => name))} cannot be read: ` +
    `the key in ${keySource(settings)} is missing, or is not the one that encrypted them. ` +
    'Set HEADROOM_SECRET_KEY to that key, or enter the credentials again.'
  );
}
