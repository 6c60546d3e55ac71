import { isHeadroomError } from '@/lib/model/errors';

/** Prisma and pg pass some of these on with no code, so the words are all that they share. */
const SIGNS = [
  /Can't reach database server/,
  /Server has closed the connection/,
  /Connection terminated/,
  /terminating connection/,
  /connection error and is not queryable/,
  /database system is (starting up|shutting down|in recovery|not yet accepting)/,
  /^(connect|read|write) E(CONNREFUSED|CONNRESET|PIPE|NOENT)/m,
];

/** Whether the database went away, as in a restart, so that the same work may succeed later. */
export function isConnectionLoss(error: unknown): error is Error {
  if (!(error instanceof Error) || isHeadroomError(error)) return false;
  return SIGNS.some((sign) => sign.test(error.message));
}
