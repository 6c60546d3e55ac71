import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, isHeadroomError } from '@/lib/model/errors';
import {
  databaseFolder,
  type OpenDatabase,
  openEmbeddedDatabase,
} from '@/lib/platform/database/embedded';
import { createLog } from '@/lib/platform/log';
import { describeUnknownSettings, readSettings, type Settings } from '@/lib/platform/settings';
import { startRuntime } from '@/lib/platform/start-runtime';
import { EXIT, Exit } from './exit-codes';
import { reportFailure } from './failure';
import { warn } from './io';

/** This module runs from `dist/`. */
export const PACKAGE_ROOT = join(import.meta.dirname, '..');

export function loadSettings(demo: boolean): Settings {
  for (const hint of describeUnknownSettings(process.env)) warn(hint);
  const read = attempt(() => readSettings(process.env, demo));
  if (read.error) throw new Exit(EXIT.settings, read.error.message);
  return read.value;
}

/** For a command that has no use for a new, empty database. */
export function requireDatabase({ databaseUrl, dataDir }: Settings): void {
  if (databaseUrl || existsSync(databaseFolder(dataDir))) return;
  const message = `There is no database in ${dataDir}. Set HEADROOM_DATA_DIR or DATABASE_URL.`;
  throw new Exit(EXIT.settings, message);
}

/** Whichever database the settings name, as it is: nothing is migrated. */
export async function openDatabase(
  settings: Settings,
  whenInUse: 'refuse' | 'share',
): Promise<OpenDatabase> {
  const { databaseUrl, dataDir } = settings;
  if (databaseUrl) return { url: databaseUrl, isShared: false, close: async () => {} };
  const log = createLog(settings.logLevel);
  return openEmbeddedDatabase({
    dataDir,
    root: PACKAGE_ROOT,
    whenInUse,
    onWarning: (cause) => log.warn(`A checkpoint or vacuum of the database failed: ${cause}`),
    onFailure(cause) {
      const message =
        `The database in ${dataDir} has stopped: ${cause}. ` +
        'Remove the cause and start again. It then recovers from its log.';
      process.exit(reportFailure(new Exit(EXIT.unavailable, message)));
    },
  }).catch((error) => {
    throw cannotOpen(settings, error);
  });
}

/**
 * Gives back the function that closes it. A `command` goes through a running server's embedded
 * database if there is one, while a `service` must own it.
 */
export async function openRuntime(
  settings: Settings,
  role: 'service' | 'command',
): Promise<() => Promise<void>> {
  const isService = role === 'service';
  const database = await openDatabase(settings, isService ? 'refuse' : 'share');
  try {
    const stop = await startRuntime({
      settings,
      databaseUrl: database.url,
      root: PACKAGE_ROOT,
      isReplica: isService && settings.databaseUrl !== undefined,
      isGuest: database.isShared,
    });
    return () => stop().finally(database.close);
  } catch (error) {
    await database.close();
    throw cannotOpen(settings, error);
  }
}

export async function withRuntime<T>(settings: Settings, work: () => Promise<T>): Promise<T> {
  const close = await openRuntime(settings, 'command');
  return work().finally(close);
}

export function cannotOpen({ databaseUrl, dataDir }: Settings, error: unknown): Error {
  if (isHeadroomError(error))
    return error.field === 'HEADROOM_SECRET_KEY' ? new Exit(EXIT.settings, error.message) : error;
  const { message, code } = error as NodeJS.ErrnoException;
  const place = databaseUrl ? 'that DATABASE_URL names' : `in ${dataDir} (HEADROOM_DATA_DIR)`;
  return new Exit(EXIT.unavailable, `Cannot open the database ${place}: ${message || code}`);
}
