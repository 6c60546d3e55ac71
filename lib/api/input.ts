import { z } from 'zod';
import { firstDuplicate, propertyOf, sum } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { formatMiB } from '@/lib/model/words';
import { ApiError } from './errors';

type Issue = z.core.$ZodIssue;

const LONGEST_FIELD = 300;

/** A query parameter that is `true` or `false`. */
export const flagSchema = z
  .stringbool({ truthy: ['true'], falsy: ['false'] })
  .meta({ override: { type: 'boolean' } });

export const confirmQuery = z.strictObject({
  confirm: flagSchema
    .optional()
    .describe('Goes ahead despite the warnings of an `unconfirmed` reply.'),
});

/** Like `parseInput`, but it also names a field that is unknown, or that lies inside a union. */
export function check<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { path, message } = firstFault(result.error.issues, input);
  const field = path.map(String).join('.').slice(0, LONGEST_FIELD) || 'body';
  throw invalid(`${field}: ${message}`, field);
}

function firstFault(issues: Issue[], input: unknown): { path: PropertyKey[]; message: string } {
  // A misspelt field is also a missing one, and the spelling is the better clue.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) return { path: [], message: 'This is not valid.' };
  const { path } = issue;
  const value = path.map(String).reduce(propertyOf, input);
  if (issue.code === 'unrecognized_keys')
    return { path: [...path, ...issue.keys.slice(0, 1)], message: 'This is not known here.' };
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    const [meant = []] = issue.errors.toSorted((a, b) => countUnknown(a) - countUnknown(b));
    const inner = firstFault(meant, value);
    return { ...inner, path: [...path, ...inner.path] };
  }
  const isAbsent = value === undefined && issue.code !== 'custom';
  return { path, message: isAbsent ? 'This is required.' : issue.message };
}

function countUnknown(issues: Issue[]): number {
  return sum(issues, (issue) =>
    issue.code === 'unrecognized_keys' && issue.path.length === 0 ? issue.keys.length : 0,
  );
}

export function readQuery(parameters: URLSearchParams): Record<string, string> {
  const repeated = firstDuplicate(parameters.keys());
  if (repeated !== undefined) throw invalid(`${repeated}: This is given twice.`, repeated);
  return Object.fromEntries(parameters);
}

/** Counts as it reads, since a chunked body does not say how long it is. */
export async function readBytes({ headers, body }: Request, limit: number): Promise<Uint8Array> {
  const message = `body: It is over the limit of ${formatMiB(limit / 1024 ** 2)}.`;
  const tooLarge = new ApiError('too-large', { message, field: 'body' });
  if (Number(headers.get('content-length')) > limit) throw tooLarge;
  const reader = body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  while (reader) {
    const { done, value } = await reader.read().catch(() => {
      throw invalid('body: It was cut off.', 'body');
    });
    if (done) break;
    size += value.length;
    if (size > limit) throw tooLarge;
    chunks.push(value);
  }
  return Buffer.concat(chunks);
}

/** No body is an empty object. The content type is not asked for, so a plain `curl -d` works. */
export function readJson(bytes: Uint8Array): unknown {
  if (bytes.length === 0) return {};
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw invalid(`body: This is not JSON in UTF-8. ${(error as Error).message}`, 'body');
  }
}
