import { propertyOf } from '@/lib/model/collections';
import { conflict, HeadroomError, isHeadroomError } from '@/lib/model/errors';
import type { ConnectionCheck } from '../cloud';

type Problem = Exclude<Extract<ConnectionCheck, { ok: false }>['problem'], 'choice' | 'host-keys'>;

/**
 * The cloud did nothing. The code is never `unauthenticated` or `not-found`, which would be taken
 * to speak of Headroom's own user or page.
 */
export class Refusal extends HeadroomError {
  constructor(
    message: string,
    readonly problem: Problem,
    /** Null when no request got through. */
    readonly status: number | null = null,
  ) {
    super('conflict', message);
  }
}

export function refusalFor(status: number, message: string): Refusal {
  if (status === 401) return new Refusal(message, 'login', status);
  return new Refusal(message, status === 403 ? 'rights' : 'address', status);
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Refusal && error.status !== null && statuses.includes(error.status);
}

/** Null in place of a refusal with one of the statuses. */
export async function nullOn<T>(statuses: number[], work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return null;
    throw error;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For the steps before a command is sent: however they fail, nothing has been done. */
export async function beforeSending<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isHeadroomError(error) ? error : conflict(messageOf(error));
  }
}

/** For the steps after it: a refused look must not pass for a refused command. */
export async function afterSending<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isHeadroomError(error) ? new Error(error.message) : error;
  }
}

export function failedCheck(error: unknown): ConnectionCheck {
  const problem = error instanceof Refusal ? error.problem : 'address';
  return { ok: false, problem, message: messageOf(error) };
}

const UNKNOWN_NAME = 'its name cannot be looked up';
const NO_ROUTE = 'there is no route to it';

/** These end a call before any of the request has left. */
const NOT_CONNECTED = new Map([
  ['ENOTFOUND', UNKNOWN_NAME],
  ['EAI_AGAIN', UNKNOWN_NAME],
  ['ECONNREFUSED', 'nothing listens there'],
  ['UND_ERR_CONNECT_TIMEOUT', 'it does not answer'],
  ['ERR_SSL_WRONG_VERSION_NUMBER', 'it does not speak https'],
  ['ERR_SSL_PACKET_LENGTH_TOO_LONG', 'it does not speak https'],
]);

const BAD_CERTIFICATES = new Map([
  ['CERT_HAS_EXPIRED', 'has expired.'],
  ['CERT_NOT_YET_VALID', 'is not valid yet.'],
  ['ERR_TLS_CERT_ALTNAME_INVALID', 'is for another name. Use the address that it was issued for.'],
]);
const UNTRUSTED = "is not from a trusted authority. Paste the authority's certificate (PEM).";

const BROKEN = 'closed the connection before it had answered';
const NO_TLS = 'could not agree on an encrypted connection';
const BAD_ANSWERS = new Map([
  ['UND_ERR_RES_EXCEEDED_MAX_SIZE', 'gave an answer that is too large'],
  ['UND_ERR_HEADERS_OVERFLOW', 'gave an answer that is too large'],
  ['HTTPParserError', 'gave an answer that is not HTTP'],
]);

/** A request went out, and no answer came in time. */
export class Silence extends Error {}

/** Names the host alone, because the rest of an address may hold a secret. */
export function networkFailure(error: unknown, service: string, url: URL): Error {
  const code = String(propertyOf(error, 'code') ?? propertyOf(error, 'name'));
  const place = `${service} at ${url.host}`;
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(code)) {
    const fault = BAD_CERTIFICATES.get(code) ?? UNTRUSTED;
    return new Refusal(`${place} has a certificate that ${fault}`, 'certificate');
  }
  const hasNoRoute = propertyOf(error, 'syscall') === 'connect' && code.endsWith('UNREACH');
  const cause = hasNoRoute ? NO_ROUTE : NOT_CONNECTED.get(code);
  if (cause) return new Refusal(`${place} cannot be reached: ${cause}.`, 'address');
  if (propertyOf(error, 'name') === 'TimeoutError') {
    return new Silence(`${place} did not answer in time.`, { cause: error });
  }
  const fault =
    code.includes('SSL') || code.includes('TLS')
      ? NO_TLS
      : (BAD_ANSWERS.get(code.replace(/^HPE_.*/, 'HTTPParserError')) ?? BROKEN);
  return new Error(`${place} ${fault}.`, { cause: error });
}
