import { currentRequest } from '@/lib/platform/request';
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

/** Logs an error that is ours, not the user's, and gives the words for the user. */
export function reportFault(error: unknown): string {
  runtime().log.error(error, 'A request failed');
  const request = currentRequest();
  const where = request ? `, under the request id ${request.id}` : '';
  return `Something went wrong in Headroom. The server's log has the cause${where}.`;
}
