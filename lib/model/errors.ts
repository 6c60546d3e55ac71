import type { z } from 'zod';
import { describeIssue, firstFault } from './input-faults';

export type ErrorCode =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'stale'
  /** Allowed, but only once the user has seen the details and asks again. */
  | 'unconfirmed'
  /** Allowed, but only once a second person has agreed. */
  | 'needs-approval';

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

const LONGEST_FIELD = 300;

/** Parses input, or throws an `invalid` error that names the first field at fault, or else `whole`. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  whole?: string,
): z.output<Schema> {
  const result = schema.safeParse(input, { error: describeIssue });
  if (result.success) return result.data;
  const { path, message } = firstFault(result.error.issues, input);
  const field = path.join('.').slice(0, LONGEST_FIELD) || whole;
  throw invalid(field ? `${field}: ${message}` : message, field);
}

export function jsonOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
