import { runtime } from '@/lib/platform/runtime';

export async function isHealthy(): Promise<boolean> {
  const { db, log } = runtime();
  try {
    await db.$queryRaw`SELECT 1`;
    return true;
  } catch (error) {
    log.error(error, 'The database does not answer');
    return false;
  }
}

/** Logs an error that is ours, not the user's. */
export function reportFault(error: unknown): void {
  runtime().log.error(error, 'A request failed');
}
