import { join } from 'node:path';
import { HeadroomError, isHeadroomError } from '@/lib/model/errors';
import { type OpenDatabase, openEmbeddedDatabase } from '@/lib/platform/database/embedded';
import type { Settings } from '@/lib/platform/settings';
import { startRuntime } from '@/lib/platform/start-runtime';

/** This module runs from `dist/`. */
export const PACKAGE_ROOT = join(import.meta.dirname, '..');

/** Opens whichever database the settings name. Gives back the function that closes it. */
export async function openRuntime(
  settings: Settings,
  whenInUse: 'refuse' | 'share',
): Promise<() => Promise<void>> {
  const { databaseUrl, dataDir } = settings;
  let database: OpenDatabase | undefined;
  try {
    database = databaseUrl
      ? { url: databaseUrl, close: async () => {} }
      : await openEmbeddedDatabase({ dataDir, root: PACKAGE_ROOT, whenInUse });
    const stop = await startRuntime({ settings, databaseUrl: database.url, root: PACKAGE_ROOT });
    return async () => {
      await stop();
      await database?.close();
    };
  } catch (error) {
    await database?.close();
    if (isHeadroomError(error)) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    const place = databaseUrl ? 'that DATABASE_URL names' : `in ${dataDir}`;
    throw new HeadroomError('invalid', `Cannot open the database ${place}: ${message || code}`);
  }
}
