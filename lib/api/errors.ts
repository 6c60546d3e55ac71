import { z } from 'zod';
import { isHeadroomError } from '@/lib/model/errors';
import type { Answer } from '@/lib/services/api/idempotency';
import { reportFault } from '@/lib/services/health';

export const ERRORS = {
  invalid: [400, 'A parameter or the body is wrong.'],
  unauthenticated: [401, 'The key is missing, unknown, expired or revoked.'],
  forbidden: [403, "The key's role may not do this, or the project may not use the flavor."],
  'not-found': [404, 'It does not exist, or the key may not see it.'],
  'method-not-allowed': [405, 'The Allow header lists the methods of this path.'],
  conflict: [409, 'It cannot be done as things stand.'],
  stale: [409, 'It has changed since the revision, version or fingerprint that was sent.'],
  unconfirmed: [409, 'Read the details, and repeat the request with consent.'],
  'needs-approval': [
    409,
    'A second person has been asked. Repeat the request once it is approved.',
  ],
  'no-room': [409, 'No host can take the VM. The details say what would help.'],
  'in-progress': [409, 'A request with this Idempotency-Key is still running. Repeat it later.'],
  'outcome-unknown': [409, 'A request with this Idempotency-Key was cut off. Look at what it did.'],
  'too-large': [413, 'The body is over the limit.'],
  'idempotency-mismatch': [422, 'This Idempotency-Key was used for another request.'],
  'too-many-requests': [429, 'Too many idempotency keys are remembered for this user.'],
  fault: [500, "Something went wrong in Headroom. The server's log has the cause."],
} as const;
type Code = keyof typeof ERRORS;

export const errorReply = z
  .object({
    error: z.object({
      code: z.enum(Object.keys(ERRORS) as Code[]).describe('For programs. It does not change.'),
      message: z.string().describe('For people. Its wording may change.'),
      field: z.string().nullable().describe('The input at fault, as a dotted path.'),
      details: z.array(z.string()).describe('A line for each object concerned.'),
      approvalId: z.string().optional().describe('With `needs-approval`: the request that waits.'),
    }),
  })
  .meta({ id: 'Error' });

interface Particulars {
  message?: string;
  field?: string;
  details?: string[];
  approvalId?: string;
}

/** A refusal that only this door gives. Services throw `HeadroomError`. */
export class ApiError extends Error {
  constructor(
    readonly code: Code,
    readonly particulars: Particulars = {},
  ) {
    super(particulars.message);
  }
}

export function refusal(
  code: Code,
  { message, field, details = [], approvalId }: Particulars = {},
): Answer {
  const [status, meaning] = ERRORS[code];
  const error = { code, message: message ?? meaning, field: field ?? null, details, approvalId };
  return { status, body: JSON.stringify({ error }) };
}

export function refusalFor(error: unknown): Answer {
  if (error instanceof ApiError) return refusal(error.code, error.particulars);
  // The services' own words for this speak of reloading a page.
  if (isHeadroomError(error, 'stale')) return refusal('stale');
  if (isHeadroomError(error)) return refusal(error.code, error);
  reportFault(error);
  return refusal('fault');
}
