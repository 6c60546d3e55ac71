import type { z } from 'zod';
import { propertyOf } from './collections';

export type ErrorCode =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'stale'
  /** Allowed, but only once the user has seen the details and asks again. */
  | 'unconfirmed';

/** A failure the user can act on. Its message is safe to show; any other error is a fault. */
export class HeadroomError extends Error {
  override readonly name = 'HeadroomError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The input at fault, as a dotted path, so that a form can point at it. */
    readonly field?: string,
    /** A line for each object concerned. */
    readonly details: string[] = [],
  ) {
    super(message);
  }
}

/** Matches by name because the web server and the CLI each bundle their own copy of the class. */
export function isHeadroomError(error: unknown, code?: ErrorCode): error is HeadroomError {
  if (!(error instanceof Error) || error.name !== 'HeadroomError') return false;
  return code === undefined || (error as HeadroomError).code === code;
}

export function invalid(message: string, field?: string): HeadroomError {
  return new HeadroomError('invalid', message, field);
}

export function notFound(what: string): HeadroomError {
  return new HeadroomError('not-found', `${what} does not exist.`);
}

export function conflict(message: string, field?: string): HeadroomError {
  return new HeadroomError('conflict', message, field);
}

export function stale(what: string): HeadroomError {
  const message = `${what} has changed since this page was opened. Reload it, then try again.`;
  return new HeadroomError('stale', message);
}

/** Runs `work` and gives back the user-facing error instead of throwing it. */
export function attempt<T>(work: () => T): { value: T; error?: never } | { error: HeadroomError } {
  try {
    return { value: work() };
  } catch (error) {
    if (isHeadroomError(error)) return { error };
    throw error;
  }
}

/** Parses input, or throws an `invalid` error that names the first field at fault. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = issue?.path.map(String) ?? [];
  if (path.length === 0) throw invalid(issue?.message ?? 'This is not valid.');
  const isAbsent = path.reduce(propertyOf, input) === undefined && issue?.code !== 'custom';
  const field = path.join('.');
  throw invalid(`${field}: ${isAbsent ? 'This is required.' : issue?.message}`, field);
}
